import { probabilitiesProblem } from "../runtime/propensity.ts";

/** How many frozen arrays are remembered: enough for a policy with one for each favourite action. */
const MAX_KNOWN = 1024;

/** One policy's probabilities on the current row. `revision` rises when they change, so work on them can be kept. */
export class Distribution {
  values: Float64Array = new Float64Array(0);
  size = 0;
  revision = 0;
  #buffer: Float64Array = this.values;
  /** Only a frozen array is trusted by identity, because a caller may fill any other one anew. */
  readonly #known = new Map<readonly number[], Float64Array>();
  #frozen: readonly number[] | undefined;
  /** What `concentrate` was last given, while that still stands. */
  #index = -1;
  #mass = 0;

  /** Returns what is wrong with `probabilities`, if anything is. */
  load(probabilities: readonly number[], size: number): string | undefined {
    if (probabilities?.length !== size) return probabilitiesProblem(probabilities, size);
    if (probabilities === this.#frozen) return undefined;
    if (Object.isFrozen(probabilities)) return this.#loadFrozen(probabilities);
    if (size === this.size && this.#holds(probabilities)) return undefined;
    const values = this.#rewrite(size);
    // Checked as it is copied. Only what is not plainly right goes on to the full rule, with its tolerance and wording.
    let sum = 0;
    for (let i = 0; i < size; i++) {
      const p = probabilities[i];
      if (typeof p !== "number" || p < 0 || p > 1) return this.#doubt(probabilities);
      values[i] = p;
      sum += p;
    }
    return Math.abs(sum - 1) < 1e-9 ? undefined : this.#doubt(probabilities);
  }

  /** Puts `mass` on one action. It must be 1, unless there are just two and the other can take the rest. */
  concentrate(index: number, mass: number, size: number): void {
    if (index === this.#index && mass === this.#mass && size === this.size) return;
    const values = this.#rewrite(size);
    for (let i = 0; i < size; i++) values[i] = i === index ? mass : 1 - mass;
    this.#index = index;
    this.#mass = mass;
  }

  /** What is refused is forgotten, so that it cannot later pass as the values already held. */
  #doubt(probabilities: readonly number[]): string | undefined {
    const problem = probabilitiesProblem(probabilities, this.size);
    if (problem) this.size = 0;
    return problem;
  }

  #holds(probabilities: readonly number[]): boolean {
    const { values, size } = this;
    for (let i = 0; i < size; i++) if (values[i] !== probabilities[i]) return false;
    return true;
  }

  #loadFrozen(probabilities: readonly number[]): string | undefined {
    let values = this.#known.get(probabilities);
    if (!values) {
      // Frozen arrays are slow to index, and would slow the validator for all its other callers too.
      const copy = Array.from(probabilities);
      const problem = probabilitiesProblem(copy, copy.length);
      if (problem) return problem;
      values = new Float64Array(copy);
      if (this.#known.size === MAX_KNOWN) this.#known.clear();
      this.#known.set(probabilities, values);
    }
    this.#adopt(values, values.length);
    this.#frozen = probabilities;
    return undefined;
  }

  #rewrite(size: number): Float64Array {
    if (size > this.#buffer.length) this.#buffer = new Float64Array(size * 2);
    this.#adopt(this.#buffer, size);
    return this.#buffer;
  }

  #adopt(values: Float64Array, size: number): void {
    this.values = values;
    this.size = size;
    this.revision++;
    this.#frozen = undefined;
    this.#index = -1;
  }
}
