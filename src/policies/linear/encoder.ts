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
  // Fields come in any order, so each value waits at its index, with a bit to say that it is there.
  const waiting = new Float64Array(dimension);
  const present = new Int32Array(Math.ceil(dimension / 32));

  /** A repeat is dropped. */
  function put(index: number, value: number): void {
    const bits = present[index >>> 5] as number;
    const bit = 1 << (index & 31);
    if (bits & bit) return;
    present[index >>> 5] = bits | bit;
    waiting[index] = value;
  }

  function encodeField({ scale, number, presence, categories }: Slots, value: Leaf): void {
    if (scale !== undefined) {
      const amount = typeof value === "string" ? Number(value) : value;
      if (typeof amount === "number" && Number.isFinite(amount)) {
        put(number, (Math.min(Math.max(amount, scale.min), scale.max) - scale.mean) / scale.deviation);
        if (presence !== NONE) put(presence, 1);
      }
    }
    const category = categories?.get(categoryOf(value));
    if (category !== undefined) put(category, 1);
  }

  const read = fieldReader((path) => slots.get(path), encodeField);
  return (context) => {
    for (let word = 0; word < present.length; word++) present[word] = 0;
    read(context);
    let length = 1;
    for (let word = 0; word < present.length; word++) {
      for (let bits = present[word] as number; bits !== 0; bits &= bits - 1) {
        const index = 32 * word + 31 - Math.clz32(bits & -bits);
        x.indices[length] = index;
        x.values[length++] = waiting[index] as number;
      }
    }
    x.length = length;
    return x;
  };
}
