/**
 * The promise of a `ctx` call, which knows whether flow code still waits for it. Without that, the
 * loser of a `Promise.race` would take a signal meant for a later wait.
 *
 * A race hands every member the same pair of callbacks, so once one member has called either, the
 * others' subscriptions are spent. `await` calls no method, but it does read `constructor`.
 */

type Callback = (value: never) => unknown;

/** The interest that flow code has shown in one call's promise, and in those derived from it. */
export class Interest {
  /** Shared by all the calls of an execution. */
  readonly #race: { spent?: WeakSet<Callback> };
  #subscriptions: (readonly Callback[])[] = [];
  awaits = 0;

  constructor(race: { spent?: WeakSet<Callback> }) {
    this.#race = race;
  }

  /** Whether it was only ever a member of races that are over. */
  get lapsed(): boolean {
    const { spent } = this.#race;
    const over = (pair: readonly Callback[]): boolean => pair.some((callback) => spent?.has(callback));
    return this.awaits <= 0 && this.#subscriptions.length > 0 && this.#subscriptions.every(over);
  }

  subscribe(pair: readonly Callback[]): Callback[] {
    // A promise that is raced again and again keeps only the races that are still open.
    if (this.lapsed) this.#subscriptions = [];
    this.#subscriptions.push(pair);
    return pair.map((callback) => (value) => {
      this.#race.spent?.add(callback);
      return callback(value);
    });
  }
}

const nativeThen = Promise.prototype.then as (this: Promise<unknown>, ...callbacks: unknown[]) => Promise<never>;

function ignore(): void {}

export class CallPromise<Value> extends Promise<Value> {
  declare interest: Interest;

  // biome-ignore lint/suspicious/noThenProperty: this is a promise
  override then<A = Value, B = never>(
    onValue?: ((value: Value) => A | PromiseLike<A>) | null,
    onError?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    const { interest } = this;
    const { awaits } = interest;
    // The callbacks that the language makes have no names.
    const combined = onValue?.name === "" && onError?.name === "" && onValue.toString().includes("[native code]");
    const derived = nativeThen.apply(this, combined ? interest.subscribe([onValue, onError]) : [onValue, onError]);
    // A combinator read `constructor` once before calling this, and that was no `await`.
    interest.awaits = combined ? awaits - 1 : awaits;
    if (combined) return derived;
    markHandled(derived);
    return Object.assign(Object.setPrototypeOf(derived, CallPromise.prototype), { interest });
  }
}

// Answering `Promise` lets combinators subscribe to this very promise, and not to a copy of it.
Object.defineProperty(CallPromise.prototype, "constructor", {
  get(this: Partial<CallPromise<unknown>>): PromiseConstructor {
    if (this.interest) this.interest.awaits++;
    return Promise;
  },
});

/** A failure that the flow will look at only later must not end the process as an unhandled rejection. */
export function markHandled(promise: Promise<unknown>): void {
  nativeThen.call(promise, undefined, ignore);
}
