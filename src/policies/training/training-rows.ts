/**
 * How a policy that was trained on a log without times knows its training rows again.
 *
 * It keeps a hash of each row's encoded context and action, which re-saving a file, adding columns
 * and filling in late rewards do not change. Where rows are nearly all distinct, a row is known by
 * its hash, wherever it stands. Where they repeat, fresh rows look the same as old ones, so the
 * training rows are known as the sequence that the log opens with. A log that shows signs of holding
 * them in any other way is refused.
 */

import { InvalidInputError, type Step } from "../../learning/index.ts";
import type { Encoder, SparseVector } from "../linear/encoder.ts";
import { RollingHash, resultHash, rowHash } from "./row-hashes.ts";

/** The lists are 32-bit little-endian hashes in base64. */
export interface TrainingRows {
  /** One for each row up to the last that was trained on. */
  readonly rows: string;
  /** Of the actions and rewards of each `RUN` of those rows, which outlast changes to the contexts. */
  readonly runs: string;
  /** The length of the whole log, and a hash of its actions and rewards that no sorting changes. */
  readonly log: { readonly rows: number; readonly sum: number };
}

const RUN = 100;
/** The share of repeated rows up to which a fresh row is unlikely to be taken for an old one. */
const MAX_REPEATS = 0.02;

export class RowRecorder {
  readonly #rows: number[] = [];
  readonly #runs: number[] = [];
  readonly #run = new RollingHash(RUN);
  readonly #log = { rows: 0, sum: 0 };

  surveyed(step: Step<unknown>): void {
    this.#log.rows++;
    this.#log.sum = (this.#log.sum + resultHash(step)) | 0;
  }

  trained(step: Step<unknown>, x: SparseVector): void {
    const run = this.#run.push(resultHash(step));
    if (this.#rows.push(rowHash(step, x)) % RUN === 0) this.#runs.push(run);
  }

  finish(): TrainingRows {
    return { rows: pack(this.#rows), runs: pack(this.#runs), log: this.#log };
  }
}

/** Starts a pass over a log. The result is asked about every step in order, and says whether it was trained on. */
export function recognizer(id: string, training: TrainingRows, encode: Encoder): (step: Step<unknown>) => boolean {
  const rows = unpack(training.rows);
  const sorted = rows.toSorted();
  const runs = new Map(Array.from(unpack(training.runs), (hash, place) => [hash, place]));
  // By Good and Turing, this is also the chance that a fresh row equals some training row.
  const repeats = sorted.filter((hash, i) => hash === sorted[i - 1] || hash === sorted[i + 1]).length / rows.length;
  const distinct = repeats <= MAX_REPEATS;
  const run = new RollingHash(RUN);
  let row = -1;
  let following = false;
  let scoredEarly = 0;
  let lastScored = Number.NEGATIVE_INFINITY;
  let lastRun = { place: Number.NaN, row };
  let sum = 0;
  let scored = 0;
  let familiar = 0;

  function skips(hash: number): boolean {
    if (row >= rows.length) {
      // After all the training rows in order comes the part that was held out, where a match is only chance.
      const heldOut = scoredEarly === 0 && row < training.log.rows;
      return distinct && !heldOut && includes(sorted, hash);
    }
    const inPlace = rows[row] === hash;
    // One stranger that stands where the next training row stood is that row, with a cell edited.
    const skipped = distinct ? inPlace || following || includes(sorted, hash) : inPlace && scoredEarly === 0;
    following = inPlace;
    if (!skipped) scoredEarly++;
    return skipped;
  }

  function twoRunsRecur(hash: number): boolean {
    const place = runs.get(hash);
    if (place === undefined) return false;
    const adjoins = place === lastRun.place + 1 && row === lastRun.row + RUN;
    lastRun = { place, row };
    return adjoins && row - lastScored < 2 * RUN;
  }

  return (step) => {
    row++;
    const hash = rowHash(step, encode(step.context));
    const result = resultHash(step);
    const skipped = skips(hash);
    if (!skipped) {
      lastScored = row;
      scored++;
      if (!distinct && includes(sorted, hash)) familiar++;
    }
    sum = (sum + result) | 0;
    const sortedAnew = !distinct && row + 1 === training.log.rows && sum === training.log.sum && scoredEarly > 0;
    const tooFamiliar = familiar - scored * (repeats + (1 - repeats) / 4) > 3 * Math.sqrt(scored);
    if (twoRunsRecur(run.push(result)) || sortedAnew || tooFamiliar) {
      throw new InvalidInputError(
        `This log holds rows that trained policy "${id}", but moved or changed so that they cannot be told from fresh ones. ` +
          "Evaluate on the log as it was, with the same context columns, or train again on this one.",
      );
    }
    return skipped;
  };
}

function includes(sorted: Int32Array, hash: number): boolean {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) < hash) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === hash;
}

function pack(hashes: readonly number[]): string {
  const bytes = Buffer.alloc(4 * hashes.length);
  for (let i = 0; i < hashes.length; i++) bytes.writeInt32LE(hashes[i] as number, 4 * i);
  return bytes.toString("base64");
}

function unpack(text: string): Int32Array {
  const bytes = Buffer.from(text, "base64");
  return new Int32Array(bytes.length >>> 2).map((_, i) => bytes.readInt32LE(4 * i));
}
