/**
 * Gathers the requests made in one turn of the event loop, or while an earlier batch is out, and
 * serves them with one call. A disk flush or a round trip then costs the same for one as for a thousand.
 */

import { TurnoverMap } from "./turnover-map.ts";

export interface GroupCommitOptions<Item, Result> {
  /** Serves a batch, with one result for each item. A throw fails the whole batch. */
  commit(batch: Item[]): Result[] | Promise<Result[]>;
  /** Items with the same key are served in order, in separate batches. */
  keyOf?(item: Item): string;
  /** How much of `maxWeight` an item takes up. Default 1. */
  weigh?(item: Item): number;
  /** A batch closes once it weighs this much. Default 1,024. */
  readonly maxWeight?: number;
  /** How many batches may be out at once. Default 1. */
  readonly lanes?: number;
  /** Gathers for a microtask and not a turn, for a queue that feeds another. */
  readonly eager?: boolean;
}

interface Request<Item, Result> {
  readonly item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

const MIN_SHARE = 16;

export class GroupCommit<Item, Result> {
  readonly #options: GroupCommitOptions<Item, Result>;
  readonly #busyKeys = new TurnoverMap<string, true>();
  #queue: Request<Item, Result>[] = [];
  #onIdle: (() => void)[] = [];
  #batchesOut = 0;
  #scheduled = false;

  constructor(options: GroupCommitOptions<Item, Result>) {
    this.#options = options;
  }

  submit(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ item, resolve, reject });
      this.#schedule();
    });
  }

  /** Resolves once nothing is queued or out. */
  async idle(): Promise<void> {
    if (this.#queue.length + this.#batchesOut > 0) await new Promise<void>((resolve) => this.#onIdle.push(resolve));
  }

  #schedule(): void {
    if (this.#scheduled || this.#batchesOut >= (this.#options.lanes ?? 1)) return;
    this.#scheduled = true;
    const start = (): void => {
      this.#scheduled = false;
      const batch = this.#takeBatch();
      if (batch.length > 0) void this.#serve(batch);
    };
    if (this.#options.eager) void Promise.resolve().then(start);
    else setImmediate(start);
  }

  #takeBatch(): Request<Item, Result>[] {
    const { keyOf, weigh, maxWeight = 1024, lanes = 1 } = this.#options;
    const batch: Request<Item, Result>[] = [];
    const held: Request<Item, Result>[] = [];
    // A queue shared among the free lanes lets one batch be served while the next is being made.
    const share = Math.max(MIN_SHARE, this.#queue.length / (lanes - this.#batchesOut));
    let weight = 0;
    for (const request of this.#queue) {
      if (weight >= maxWeight || batch.length >= share) break;
      const key = keyOf?.(request.item);
      if (key !== undefined && this.#busyKeys.has(key)) {
        held.push(request);
        continue;
      }
      if (key !== undefined) this.#busyKeys.set(key, true);
      batch.push(request);
      weight += weigh?.(request.item) ?? 1;
    }
    this.#queue = held.concat(this.#queue.slice(batch.length + held.length));
    return batch;
  }

  async #serve(batch: Request<Item, Result>[]): Promise<void> {
    const { commit, keyOf } = this.#options;
    this.#batchesOut++;
    if (this.#queue.length > 0) this.#schedule();
    try {
      const results = await commit(batch.map((request) => request.item));
      for (let i = 0; i < batch.length; i++) batch[i]?.resolve(results[i] as Result);
    } catch (error) {
      for (const request of batch) request.reject(error);
    }
    this.#batchesOut--;
    if (keyOf) for (const request of batch) this.#busyKeys.delete(keyOf(request.item));
    if (this.#queue.length > 0) this.#schedule();
    else if (this.#batchesOut === 0) for (const resolve of this.#onIdle.splice(0)) resolve();
  }
}
