/** Quick 32-bit hashes of a log's rows. Policy files hold them, so they are part of that format. */

import type { Step } from "../../learning/index.ts";
import { actionKey } from "../actions.ts";
import type { SparseVector } from "../linear/encoder.ts";

/** Numbers are compared to about six places, which a spreadsheet keeps. */
const PRECISION = 2 ** 20;
const BASE = 0x01000193;

/** Of a step's action and its encoded context. */
export function rowHash(step: Step<unknown>, { indices, values, length }: SparseVector): number {
  let hash = actionHash(step);
  for (let i = 1; i < length; i++) {
    hash = mix(hash + Math.imul(indices[i] as number, BASE), Math.floor((values[i] as number) * PRECISION + 0.5));
  }
  return hash;
}

/** Of a step's action and its reward. */
export function resultHash(step: Step<unknown>): number {
  return mix(actionHash(step), step.reward === undefined ? BASE : Math.round(step.reward * PRECISION));
}

/** A hash of the last `length` values pushed. */
export class RollingHash {
  readonly #window: Int32Array;
  readonly #oldestWeight: number;
  #next = 0;
  #hash = 0;

  constructor(length: number) {
    this.#window = new Int32Array(length);
    this.#oldestWeight = this.#window.reduce((weight) => Math.imul(weight, BASE), 1);
  }

  push(value: number): number {
    const oldest = Math.imul(this.#window[this.#next] as number, this.#oldestWeight);
    this.#window[this.#next] = value;
    this.#next = (this.#next + 1) % this.#window.length;
    this.#hash = (Math.imul(this.#hash, BASE) + value - oldest) | 0;
    return this.#hash;
  }
}

function actionHash(step: Step<unknown>): number {
  const key = actionKey(step.action);
  let hash = key.length;
  for (let i = 0; i < key.length; i++) hash = mix(hash, key.charCodeAt(i));
  return hash;
}

function mix(hash: number, value: number): number {
  const first = Math.imul(hash ^ value, 0x9e3779b1);
  const second = Math.imul(first ^ (first >>> 15), 0x85ebca6b);
  return second ^ (second >>> 13);
}
