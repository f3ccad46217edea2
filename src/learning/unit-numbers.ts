import { LimitExceededError } from "../runtime/errors.ts";

const MAX_UNITS = 10_000_000;
/** Of an entry: the two halves of a name's hash, and its number, which is 0 where the entry is free. */
const WIDTH = 3;

/**
 * Numbers units: a named one from 1 up, and a trajectory without one, which cannot return, from -1 down.
 *
 * A name is known by a 64-bit hash in an open-addressed table, which takes a third of the time and memory of a `Map`.
 * Among the most units allowed, two count as one in about three logs of a million.
 */
export class UnitNumbers {
  #table: Int32Array = new Int32Array(WIDTH * 64);
  #named = 0;
  #unnamed = 0;
  /** Names can come from the public, who must not be able to choose ones that crowd the table. */
  readonly #seeds = Int32Array.of(Math.random() * 2 ** 32, Math.random() * 2 ** 32);

  of(unit: string | undefined): number {
    if (unit === undefined) return --this.#unnamed;
    const name = String(unit);
    let low = this.#seeds[0] as number;
    let high = this.#seeds[1] as number;
    for (let i = 0; i < name.length; i++) {
      low = (mix(low ^ name.charCodeAt(i)) + high) | 0;
      high = mix(high ^ low);
    }
    const at = placeIn(this.#table, low, high);
    return (this.#table[at + 2] as number) || this.#enter(at, low, high);
  }

  #enter(at: number, low: number, high: number): number {
    if (this.#named === MAX_UNITS) {
      throw new LimitExceededError(`This log has over ${MAX_UNITS} units. Evaluate a sample of its units.`);
    }
    write(this.#table, at, low, high, ++this.#named);
    if (this.#named * WIDTH > 0.7 * this.#table.length) this.#table = doubled(this.#table);
    return this.#named;
  }
}

/** Where the hash stands, or else the free entry for it. */
function placeIn(table: Int32Array, low: number, high: number): number {
  let at = (high & (table.length / WIDTH - 1)) * WIDTH;
  while (table[at + 2] !== 0 && (table[at] !== low || table[at + 1] !== high)) {
    at = at + WIDTH === table.length ? 0 : at + WIDTH;
  }
  return at;
}

function write(table: Int32Array, at: number, low: number, high: number, number: number): void {
  table[at] = low;
  table[at + 1] = high;
  table[at + 2] = number;
}

function doubled(table: Int32Array): Int32Array {
  const larger = new Int32Array(2 * table.length);
  for (let at = 0; at < table.length; at += WIDTH) {
    const low = table[at] as number;
    const high = table[at + 1] as number;
    const number = table[at + 2] as number;
    if (number !== 0) write(larger, placeIn(larger, low, high), low, high, number);
  }
  return larger;
}

/** A one-to-one scramble of 32 bits. */
function mix(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}
