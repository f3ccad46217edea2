import { MAX_TIMER_MS } from "../runtime/worker/waits.ts";

/** The outcome of `work`, or an error once `ms` have passed. It does not stop the work. */
export function within<Result>(ms: number, work: Result | PromiseLike<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const late = (): void => reject(new Error(`It took longer than ${ms} ms.`));
    const timer = setTimeout(late, Math.min(ms, MAX_TIMER_MS)).unref();
    Promise.resolve(work).then(
      (result) => {
        clearTimeout(timer);
        resolve(result);
      },
      (error: unknown) => {
        clearTimeout(timer);
        reject(error);
      },
    );
  });
}
