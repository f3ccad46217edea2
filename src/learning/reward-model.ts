import { messageOf } from "../runtime/errors.ts";
import type { Context } from "../runtime/events.ts";
import { show } from "../runtime/limits.ts";
import type { ActionTable } from "./action-table.ts";
import type { Distribution } from "./distribution.ts";
import { grown } from "./grown.ts";
import type { Row } from "./row.ts";

export const NO_CONTEXT: Context = Object.freeze({});

/** The predictions that the doubly robust estimate corrects. Each row is given to `expect` first. */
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
  /** By slot. A prediction is `own + share * overall`, where `share` is one over one more than the action's rows. */
  #own: Float64Array = new Float64Array(0);
  #shares: Float64Array = new Float64Array(0);
  /** The same two for the policy last asked about, kept current so that a steady policy costs no sum over actions. */
  readonly #steady = { revision: -1, slots: [] as readonly number[], chance: 0, own: 0, share: 0 };

  constructor(prior: number) {
    this.#overall = prior;
  }

  predict({ table }: Row<A>, index: number): number {
    const slot = table.slots[index] as number;
    return (this.#own[slot] as number) + (this.#shares[slot] as number) * this.#overall;
  }

  expect({ table, index }: Row<A>, policy: Distribution): number {
    const steady = this.#steady;
    if (policy.revision !== steady.revision || table.slots !== steady.slots || table.overflowed)
      this.#sum(table, policy);
    steady.chance = policy.values[index] as number;
    return steady.own + steady.share * this.#overall;
  }

  learn({ slot }: Row<A>, reward: number): void {
    const own = this.#own[slot] as number;
    const share = this.#shares[slot] as number;
    const nextShare = share / (1 + share);
    const nextOwn = own + (reward - own) * nextShare;
    this.#own[slot] = nextOwn;
    this.#shares[slot] = nextShare;
    const steady = this.#steady;
    steady.own += steady.chance * (nextOwn - own);
    steady.share += steady.chance * (nextShare - share);
    this.#overall += (reward - this.#overall) / ++this.#rows;
  }

  #sum({ actions, slots }: ActionTable<A>, { values, size, revision }: Distribution): void {
    if (actions.length >= this.#own.length) {
      this.#own = grown(this.#own, 2 * actions.length, 0);
      this.#shares = grown(this.#shares, 2 * actions.length, 1);
    }
    const owns = this.#own;
    const shares = this.#shares;
    let own = 0;
    let share = 0;
    for (let j = 0; j < size; j++) {
      const chance = values[j] as number;
      const slot = slots[j] as number;
      own += chance * (owns[slot] as number);
      share += chance * (shares[slot] as number);
    }
    const steady = this.#steady;
    steady.revision = revision;
    steady.slots = slots;
    steady.own = own;
    steady.share = share;
  }
}
