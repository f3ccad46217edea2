import type { Interest } from "./interest.ts";

const nativeThen = Promise.prototype.then as (this: Promise<unknown>, ...callbacks: unknown[]) => Promise<never>;

function ignore(): void {}

/** A failure that the flow will look at only later must not end the process as an unhandled rejection. */
export function markHandled(promise: Promise<unknown>): void {
  nativeThen.call(promise, undefined, ignore);
}

function isLanguageMade(callback: unknown): callback is (value: never) => unknown {
  return typeof callback === "function" && callback.name === "" && callback.toString().includes("[native code]");
}

/** The callbacks of `Promise.race` and `Promise.all` look alike, and only the caller's name tells them apart. */
function calledByRace(callee: (...args: never[]) => unknown): boolean {
  const trace = { stack: "" };
  Error.captureStackTrace(trace, callee);
  return /\.(race|any) \(/.test(String(trace.stack).split("\n", 2)[1] ?? "");
}

/** The promise of a `ctx` call, or one derived from it. It tells its `interest` who subscribes. */
export class CallPromise<Value> extends Promise<Value> {
  declare interest: Interest;

  // biome-ignore lint/suspicious/noThenProperty: this is a promise
  override then<A = Value, B = never>(
    onValue?: ((value: Value) => A | PromiseLike<A>) | null,
    onError?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    const { interest } = this;
    const { awaits } = interest;
    if (isLanguageMade(onValue) && isLanguageMade(onError)) {
      const isRace = interest.wait === this && calledByRace(this.then);
      const combined = nativeThen.apply(this, interest.subscribe([onValue, onError], isRace));
      // The combinator read `constructor` before calling this, and that was no `await`.
      interest.awaits = awaits - 1;
      return combined;
    }
    const derived = nativeThen.call(this, onValue, onError);
    interest.awaits = awaits;
    markHandled(derived);
    return Object.assign(Object.setPrototypeOf(derived, CallPromise.prototype), { interest });
  }
}

// `await` calls no method, but it reads this. Answering `Promise` also keeps combinators from making a copy.
Object.defineProperty(CallPromise.prototype, "constructor", {
  get(this: Partial<CallPromise<unknown>>): PromiseConstructor {
    if (this.interest) this.interest.awaits++;
    return Promise;
  },
});
