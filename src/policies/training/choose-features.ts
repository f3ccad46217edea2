import type { FieldEncoding, Scale } from "../linear/encoder.ts";
import { categoryOf, type Leaf } from "../linear/fields.ts";
import type { Column, Table } from "./sample.ts";

/** A value seen less often, such as an id or free text, could only be memorised. */
const MIN_OCCURRENCES = 3;
/** Whole numbers that take this few values may be codes, so each is a category too. */
const MAX_CODES = 24;
/** Keeps squares finite. */
const MAX_MAGNITUDE = 1e150;

/** A field's number, or one of its categories, and how many rows it tells apart from the rest. */
interface Candidate {
  readonly path: string;
  readonly support: number;
  readonly number?: Pick<FieldEncoding, "scale" | "optional">;
  readonly value?: string;
}

export interface Features {
  readonly fields: FieldEncoding[];
  /** Paths that gave no feature: constant, never repeated, or too rare for the room there was. */
  readonly ignored: string[];
}

/** The best supported features of some contexts, `maxFeatures` at most with the constant. It never sees a reward. */
export function chooseFeatures({ rows, columns }: Table<unknown>, maxFeatures: number): Features {
  // Sorted, so that the order of a file's columns settles neither a tie nor the order of the features.
  const paths = [...columns.keys()].sort();
  const candidates = paths
    .flatMap((path) => candidatesOf(path, (columns.get(path) as Column).values, rows.length))
    .sort((a, b) => b.support - a.support);
  const chosen = new Map<string, FieldEncoding>();
  let room = maxFeatures - 1;
  for (const { path, number, value } of candidates) {
    const cost = number?.optional ? 2 : 1;
    if (cost > room) continue;
    room -= cost;
    const field = chosen.get(path) ?? { path };
    chosen.set(
      path,
      value === undefined ? { ...field, ...number } : { ...field, values: [...(field.values ?? []), value] },
    );
  }
  return {
    fields: paths.flatMap((path) => chosen.get(path) ?? []),
    ignored: paths.filter((path) => !chosen.has(path)),
  };
}

function candidatesOf(path: string, values: readonly Leaf[], rows: number): Candidate[] {
  const numbers: number[] = [];
  const counts = new Map<string, number>();
  for (const value of values) {
    if (typeof value === "number") numbers.push(Math.min(Math.max(value, -MAX_MAGNITUDE), MAX_MAGNITUDE));
    else count(counts, categoryOf(value));
  }
  if (isCounter(numbers)) return [];
  const candidates: Candidate[] = [];
  const scale = numbers.length >= MIN_OCCURRENCES ? scaleOf(numbers) : undefined;
  if (scale) {
    candidates.push({
      path,
      support: numbers.length,
      number: numbers.length < rows ? { scale, optional: true } : { scale },
    });
  }
  const codes = numbers.every(Number.isInteger) ? new Set(numbers).size : Number.POSITIVE_INFINITY;
  // A scale already tells two values apart.
  if (!scale || (codes > 2 && codes <= MAX_CODES)) for (const number of numbers) count(counts, categoryOf(number));
  for (const [value, support] of counts) {
    if (support >= MIN_OCCURRENCES && support !== rows) candidates.push({ path, support, value });
  }
  return candidates;
}

/** A row number or a clock. Its later values lie beyond all that was learned, and another log counts just the same. */
function isCounter(numbers: readonly number[]): boolean {
  const rises = (value: number, i: number): boolean => i === 0 || value > (numbers[i - 1] as number);
  return numbers.length > MAX_CODES && numbers.every(Number.isInteger) && numbers.every(rises);
}

/** Values are clamped a little beyond the usual ones, so that one outlier neither flattens the rest nor decides alone. */
function scaleOf(numbers: readonly number[]): Scale | undefined {
  const sorted = Float64Array.from(numbers).sort();
  const trimmed = (skip: number): [number, number] => [sorted[skip] as number, sorted.at(-1 - skip) as number];
  let [low, high] = trimmed(Math.floor(sorted.length / 100));
  if (low === high) [low, high] = trimmed(0);
  const min = low - (high - low);
  const max = high + (high - low);
  const clamped = sorted.map((value) => Math.min(Math.max(value, min), max));
  const mean = clamped.reduce((sum, value) => sum + value) / clamped.length;
  const deviation = Math.sqrt(clamped.reduce((sum, value) => sum + (value - mean) ** 2, 0) / clamped.length);
  return low < high && deviation > 0 ? { mean, deviation, min, max } : undefined;
}

function count(counts: Map<string, number>, value: string): void {
  counts.set(value, (counts.get(value) ?? 0) + 1);
}
