import { MAX_TIMER_MS } from "./worker/waits.ts";

interface WithinOptions {
  /** The error for being late. */
  late?(): Error;
  /** Keeps the process alive for the timer, where someone is owed an answer. */
  readonly keepAlive?: boolean;
}

/** The outcome of `work`, or an error once `ms` have passed. It does not stop the work. */
export function within<Result>(
  ms: number,
  work: Result | PromiseLike<Result>,
  { late, keepAlive }: WithinOptions = {},
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(late?.() ?? new Error(`It took longer than ${ms} ms.`));
    const timer = setTimeout(giveUp, Math.min(ms, MAX_TIMER_MS));
    if (!keepAlive) timer.unref();
    Promise.resolve(work)
      .then(resolve, reject)
      .then(() => clearTimeout(timer));
  });
}
