const MAX_KEYS = 50_000;
/** In deviations. Chance reaches it in under one log in a million. */
const SURE = 5;

/**
 * Tests whether a key, such as a unit, foretells the action: it bets that each row repeats the action that its key
 * had last. Where actions are drawn afresh with the logged propensities, such a bet gains nothing on average.
 */
export class Foretelling {
  readonly #last = new Map<unknown, string>();
  #bets = 0;
  #gains = 0;
  #squares = 0;

  add(key: unknown, action: string, propensity: number): void {
    const last = this.#last.get(key);
    if (last !== undefined || this.#last.size < MAX_KEYS) this.#last.set(key, action);
    if (last === undefined) return;
    const gain = (last === action ? 1 / propensity : 0) - 1;
    this.#bets++;
    this.#gains += gain;
    this.#squares += gain * gain;
  }

  get meanGain(): number {
    return this.#gains / Math.max(1, this.#bets);
  }

  get shown(): boolean {
    return this.#gains > SURE * Math.sqrt(this.#squares);
  }
}
