import { messageOf } from "../runtime/errors.ts";
import type { Context } from "../runtime/events.ts";
import { show } from "../runtime/limits.ts";
import type { Distribution } from "./distribution.ts";
import type { Row } from "./row.ts";

export const NO_CONTEXT: Context = Object.freeze({});

/** The predictions that the doubly robust estimate corrects. */
export interface RewardModel<A> {
  /** The reward of the action at `index` among the row's. */
  predict(row: Row<A>, index: number): number;
  /** The reward of a policy on this row. */
  expect(row: Row<A>, policy: Distribution): number;
  /** Called after the row's predictions, so that none of them rests on the row itself. */
  learn(row: Row<A>, reward: number): void;
}

export class SuppliedModel<A> implements RewardModel<A> {
  readonly #model: (context: Context, action: A) => number;

  constructor(model: (context: Context, action: A) => number) {
    this.#model = model;
  }

  predict(row: Row<A>, index: number): number {
    const action = row.step.actions[index] as A;
    let prediction: number;
    try {
      prediction = this.#model(row.step.context ?? NO_CONTEXT, action);
    } catch (error) {
      row.refuse(`rewardModel threw for action ${show(action)}: ${messageOf(error)}`, error);
    }
    if (Number.isFinite(prediction)) return prediction;
    row.refuse(`rewardModel must give a finite number for action ${show(action)}, but gave ${show(prediction)}`);
  }

  expect(row: Row<A>, { values, size }: Distribution): number {
    let total = 0;
    for (let j = 0; j < size; j++) if (values[j] !== 0) total += (values[j] as number) * this.predict(row, j);
    return total;
  }

  learn(): void {}
}

/** Each action's mean over earlier rows, with the mean of all actions as one more observation. */
export class RunningMeans<A> implements RewardModel<A> {
  #overall: number;
  #rows = 0;
  /** By slot. */
  readonly #counts: number[] = [];
  readonly #sums: number[] = [];
  /** By slot, `1 / (count + 1)`. */
  readonly #shares: number[] = [];

  constructor(prior: number) {
    this.#overall = prior;
  }

  predict({ table }: Row<A>, index: number): number {
    const slot = table.slots[index] as number;
    if (slot >= this.#sums.length) return this.#overall;
    return ((this.#sums[slot] as number) + this.#overall) * (this.#shares[slot] as number);
  }

  expect(row: Row<A>, { values, size }: Distribution): number {
    let total = 0;
    for (let j = 0; j < size; j++) total += (values[j] as number) * this.predict(row, j);
    return total;
  }

  learn({ slot }: Row<A>, reward: number): void {
    while (slot >= this.#sums.length) {
      this.#counts.push(1);
      this.#sums.push(0);
      this.#shares.push(1);
    }
    const count = (this.#counts[slot] as number) + 1;
    this.#counts[slot] = count;
    this.#sums[slot] = (this.#sums[slot] as number) + reward;
    this.#shares[slot] = 1 / count;
    this.#overall += (reward - this.#overall) / ++this.#rows;
  }
}
