import { probabilitiesProblem } from "../runtime/propensity.ts";
import { LastSeen } from "./last-seen.ts";

/** One policy's probabilities on the current row. The buffer is reused, and `revision` rises when it changes. */
export class Distribution {
  values: Float64Array = new Float64Array(0);
  size = 0;
  revision = 0;
  readonly #last = new LastSeen<number>();
  /** What `concentrate` was last given, while that still stands. */
  #index = -1;
  #mass = 0;

  /** Returns what is wrong with `probabilities`, if anything is. */
  load(probabilities: readonly number[], size: number): string | undefined {
    if (size === this.size && this.#last.matches(probabilities)) return undefined;
    const problem = probabilitiesProblem(probabilities, size);
    if (problem) return problem;
    const values = this.#revise(size);
    for (let i = 0; i < size; i++) values[i] = probabilities[i] as number;
    this.#last.remember(probabilities);
    this.#index = -1;
    return undefined;
  }

  /** Puts `mass` on one action. It must be 1, unless there are just two and the other can take the rest. */
  concentrate(index: number, mass: number, size: number): void {
    if (index === this.#index && mass === this.#mass && size === this.size) return;
    const values = this.#revise(size);
    for (let i = 0; i < size; i++) values[i] = i === index ? mass : 1 - mass;
    this.#last.remember(undefined);
    this.#index = index;
    this.#mass = mass;
  }

  #revise(size: number): Float64Array {
    if (size > this.values.length) this.values = new Float64Array(size * 2);
    this.size = size;
    this.revision++;
    return this.values;
  }
}
