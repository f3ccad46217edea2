/**
 * Whether flow code still waits for a call. Without knowing that, the loser of a `Promise.race` would
 * take a signal meant for a later wait.
 *
 * A race hands every member the same pair of callbacks, so once a `ctx` promise has called either, the
 * other members' subscriptions are spent. A race that some other promise has won shows itself in that
 * its `resolve` no longer looks at what it is given.
 */

export type Callback = (value: never) => unknown;

/** What the calls of one execution share. */
export interface Races {
  /** The callbacks of races that are over. Made by the first wait, since only waits ask. */
  spent: WeakSet<Callback> | undefined;
}

export class Interest {
  /** How often the promise, or one derived from it, was awaited. */
  awaits = 0;
  /** Set for a wait's own promise, whose races can be asked whether they are open. */
  wait: Promise<unknown> | undefined;
  readonly #races: Races;
  #subscriptions: { readonly callbacks: readonly Callback[]; readonly isRace: boolean }[] = [];

  constructor(races: Races) {
    this.#races = races;
  }

  /** Whether it was only ever a member of races that are over. */
  get lapsed(): boolean {
    const { spent } = this.#races;
    if (this.awaits > 0 || this.#subscriptions.length === 0) return false;
    return this.#subscriptions.every(({ callbacks }) => callbacks.some((callback) => spent?.has(callback)));
  }

  /** Notes a combinator's callbacks, and returns those to subscribe in their place. */
  subscribe(callbacks: readonly Callback[], isRace: boolean): Callback[] {
    // A promise that is raced again and again keeps only the races that are still open.
    if (this.lapsed) this.#subscriptions = [];
    this.#subscriptions.push({ callbacks, isRace });
    return callbacks.map((callback) => (value) => {
      this.#races.spent?.add(callback);
      return callback(value);
    });
  }

  /** Makes the wait the winner of those of its races that are open, so call it only with a signal in hand. */
  winRaces(): void {
    const wait = this.wait as Promise<unknown>;
    for (const { callbacks } of this.#subscriptions.filter((subscription) => subscription.isRace)) {
      const resolve = callbacks[0] as (value: unknown) => void;
      let open = false;
      resolve({
        // biome-ignore lint/suspicious/noThenProperty: only an open race reads this
        get then(): unknown {
          open = true;
          return Promise.prototype.then.bind(wait);
        },
      });
      if (!open) this.#races.spent?.add(resolve);
    }
  }
}
