import type { EventStore } from "../log/store.ts";
import { TurnoverMap } from "../log/turnover-map.ts";
import { ClosedError } from "./errors.ts";
import { type Ending, readEnding, STOPPED, settledBy } from "./lifecycle.ts";
import { idOf, streamOf } from "./streams.ts";

interface Waiter {
  resolve(value: never): void;
  reject(error: unknown): void;
}

interface Watch {
  readonly id: string;
  readonly waiters: Waiter[];
  readonly since: number;
  checkAt: number;
}

const STREAMS_PER_QUERY = 1000;

/** Callers who wait for results. A local worker tells them at once, and for the rest the store is asked. */
export class Results {
  readonly #store: EventStore;
  readonly #runsHere: (id: string) => boolean;
  readonly #watches = new TurnoverMap<string, Watch>();
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(store: EventStore, runsHere: (id: string) => boolean) {
    this.#store = store;
    this.#runsHere = runsHere;
  }

  wait<Result>(id: string): Promise<Result> {
    return new Promise((resolve, reject) => {
      const watch = this.#watches.get(id);
      if (watch) watch.waiters.push({ resolve, reject });
      else this.#watches.set(id, { id, waiters: [{ resolve, reject }], since: Date.now(), checkAt: 0 });
      if (this.#closed) this.close();
      else this.#schedule();
    });
  }

  /** Each waiter gets a value of its own, which it may change. */
  settle(id: string, ending: Ending): void {
    for (const waiter of this.#take(id)) {
      const settled = settledBy(id, ending);
      if (settled.ok) waiter.resolve(settled.value as never);
      else waiter.reject(settled.error);
    }
  }

  fail(id: string, error: unknown): void {
    for (const waiter of this.#take(id)) waiter.reject(error);
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
    for (const { id } of this.#watches.values()) {
      this.fail(
        id,
        new ClosedError(`Loom was closed before execution "${id}" finished. Another worker can resume it.`),
      );
    }
  }

  #take(id: string): Waiter[] {
    const waiters = this.#watches.get(id)?.waiters ?? [];
    this.#watches.delete(id);
    return waiters;
  }

  #schedule(): void {
    this.#timer ??= setTimeout(async () => {
      await this.#poll();
      this.#timer = undefined;
      if (this.#watches.size > 0) this.#schedule();
    }, 20);
  }

  async #poll(): Promise<void> {
    const now = Date.now();
    const due: string[] = [];
    for (const watch of this.#watches.values()) {
      if (watch.checkAt > now || this.#runsHere(watch.id)) continue;
      // The longer a wait has lasted, the less a little more matters.
      watch.checkAt = now + Math.min((now - watch.since) / 8, 1000);
      due.push(watch.id);
    }
    for (let start = 0; start < due.length; start += STREAMS_PER_QUERY) {
      const ids = due.slice(start, start + STREAMS_PER_QUERY);
      try {
        const rows = await this.#store.executions.list({ streams: ids.map(streamOf), limit: ids.length });
        await Promise.all(
          rows.filter((row) => STOPPED.includes(row.status)).map((row) => this.#fetch(idOf(row.stream))),
        );
      } catch (error) {
        for (const id of ids) this.fail(id, error);
      }
    }
  }

  async #fetch(id: string): Promise<void> {
    const ending = await readEnding(this.#store, id);
    if (ending) this.settle(id, ending);
  }
}
