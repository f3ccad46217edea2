/** A scan reads through a view of the store that reports progress and can be stopped. */

import { setImmediate } from "node:timers/promises";
import { createLoom, type EventStore, type Loom, type ScannedStream, type ScanOptions } from "../index.ts";
import { type CreditOptions, type Trajectory, type TrajectoryPages, trajectories } from "../learning/index.ts";
import type { Progress } from "./protocol.ts";

const TURN_MS = 5;
const REPORT_MS = 500;
/** The chart of an evaluation can have a point after each slice, so a larger one would make it coarse. */
const MAX_SLICE = 32;

interface Onlooker {
  readonly report: (progress: Progress) => unknown;
  /** Awaited before each page of the store. */
  readonly rest: () => unknown;
}

export class Scan {
  readonly #store: EventStore;
  readonly signal: AbortSignal;
  readonly #onlooker: Onlooker | undefined;
  #pausedAt = performance.now();
  #reportedAt = 0;
  #task = { name: "Reading the store", passes: 1, passed: 0, executions: 0 };

  constructor(store: EventStore, signal: AbortSignal, onlooker?: Onlooker) {
    this.#store = store;
    this.signal = signal;
    this.#onlooker = onlooker;
  }

  /** Names what the next `passes` readings of the log are for. */
  async begin(name: string, passes = 1): Promise<void> {
    this.#task = { name, passes, passed: 0, executions: 0 };
    await this.#onlooker?.report({ task: name, fraction: 0, executions: 0 });
  }

  /** Lends `use` a Loom whose every read belongs to this scan. */
  async read<Result>(use: (loom: Loom) => Promise<Result>): Promise<Result> {
    const store = this.#store;
    const view: EventStore = {
      ...store,
      read: async (stream, options) => {
        this.signal.throwIfAborted();
        return store.read(stream, options);
      },
      scan: (options) => this.#pages(options),
    };
    const loom = await createLoom({ store: view, worker: false });
    return use(loom).finally(() => loom.close());
  }

  /** The log of a Loom that `read` lent. */
  log(loom: Loom, credit: CreditOptions): TrajectoryPages<unknown> {
    const source = trajectories<unknown>(loom.events(), credit);
    return { warnings: source.warnings, pages: () => this.#slices(source.pages()) };
  }

  /** A policy may be slow, so trajectories are handed on in slices that shrink until one takes less than a turn. */
  async *#slices(pages: AsyncIterable<Trajectory<unknown>[]>): AsyncGenerator<Trajectory<unknown>[]> {
    let size = 1;
    for await (const page of pages) {
      for (let start = 0; start < page.length; ) {
        const began = performance.now();
        yield page.slice(start, start + size);
        start += size;
        size = performance.now() - began > TURN_MS ? Math.ceil(size / 4) : Math.min(MAX_SLICE, 2 * size);
        await this.#pause();
      }
    }
    // Whatever follows the log, such as a pin, must not happen after a cancel.
    this.signal.throwIfAborted();
  }

  async *#pages(options: ScanOptions): AsyncGenerator<ScannedStream[]> {
    const task = this.#task;
    const [newest] = await this.#store.executions.list({ limit: 1 });
    task.executions = 0;
    for await (const page of this.#store.scan(options)) {
      await this.#onlooker?.rest();
      this.signal.throwIfAborted();
      yield page;
      task.executions += page.length;
      if (performance.now() - this.#reportedAt < REPORT_MS) continue;
      this.#reportedAt = performance.now();
      const streams = page.slice(-1).map(({ stream }) => stream);
      const [reached] = await this.#store.executions.list({ streams, limit: 1 });
      if (!reached || !newest) continue;
      const fraction = Math.min(1, (task.passed + reached.n / newest.n) / task.passes);
      await this.#onlooker?.report({ task: task.name, fraction, executions: task.executions });
    }
    task.passed++;
  }

  /** Lets other requests be answered between the slices of one page. */
  async #pause(): Promise<void> {
    if (performance.now() - this.#pausedAt > TURN_MS) {
      await setImmediate();
      this.#pausedAt = performance.now();
    }
    this.signal.throwIfAborted();
  }
}
