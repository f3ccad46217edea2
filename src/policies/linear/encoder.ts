import type { Context } from "../../learning/index.ts";
import { categoryOf, fieldReader, type Leaf } from "./fields.ts";

/** A number becomes `(clamp(value, min, max) - mean) / deviation`. */
export interface Scale {
  readonly mean: number;
  readonly deviation: number;
  readonly min: number;
  readonly max: number;
}

/** The features that one field gives, in the order of these members. */
export interface FieldEncoding {
  readonly path: string;
  readonly scale?: Scale;
  /** Adds a feature that is 1 when the number is there. */
  readonly optional?: boolean;
  /** A feature for each. Any other value sets none, and so gets what is true of the field on average. */
  readonly values?: readonly string[];
}

/** The features that are not 0, by rising index. Feature 0 is the constant 1. */
export interface SparseVector {
  length: number;
  readonly indices: Int32Array;
  readonly values: Float64Array;
}

export type Encoder = (context: Context | undefined) => SparseVector;

interface Slots {
  readonly scale: Scale | undefined;
  readonly number: number;
  readonly presence: number;
  readonly categories: Map<string, number> | undefined;
}

const NONE = -1;

export function dimensionOf(fields: readonly FieldEncoding[]): number {
  return fields.reduce(
    (sum, field) => sum + (field.scale ? 1 : 0) + (field.optional ? 1 : 0) + (field.values?.length ?? 0),
    1,
  );
}

/** Each call overwrites the vector that the last one returned. */
export function createEncoder(fields: readonly FieldEncoding[]): Encoder {
  let dimension = 1;
  const slots = new Map<string, Slots>();
  for (const { path, scale, optional, values } of fields) {
    slots.set(path, {
      scale,
      number: scale ? dimension++ : NONE,
      presence: optional ? dimension++ : NONE,
      categories: values && new Map(values.map((value) => [value, dimension++])),
    });
  }
  const x: SparseVector = { length: 1, indices: new Int32Array(dimension), values: new Float64Array(dimension) };
  x.values[0] = 1;

  function encodeField({ scale, number, presence, categories }: Slots, value: Leaf): void {
    if (scale !== undefined) {
      const amount = typeof value === "string" ? Number(value) : value;
      if (typeof amount === "number" && Number.isFinite(amount)) {
        insert(x, number, (Math.min(Math.max(amount, scale.min), scale.max) - scale.mean) / scale.deviation);
        if (presence !== NONE) insert(x, presence, 1);
      }
    }
    const category = categories?.get(categoryOf(value));
    if (category !== undefined) insert(x, category, 1);
  }

  const read = fieldReader((path) => slots.get(path), encodeField);
  return (context) => {
    x.length = 1;
    read(context);
    return x;
  };
}

/** Keeps the indices in order, which costs nothing while fields come as they did in training. A repeat is dropped. */
function insert(x: SparseVector, index: number, value: number): void {
  const { indices, values, length } = x;
  let place = length;
  while ((indices[place - 1] as number) > index) place--;
  if (indices[place - 1] === index) return;
  if (place < length) {
    indices.copyWithin(place + 1, place, length);
    values.copyWithin(place + 1, place, length);
  }
  indices[place] = index;
  values[place] = value;
  x.length++;
}
