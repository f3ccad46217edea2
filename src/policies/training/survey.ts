/** The first pass over a log, which finds where to split it and what its contexts look like. */

import {
  InvalidInputError,
  indexOfAction,
  LimitExceededError,
  type Step,
  show,
  type Trajectory,
} from "../../learning/index.ts";
import { actionKey } from "../actions.ts";
import { Foretelling } from "./foretelling.ts";
import type { GiveWay } from "./give-way.ts";
import { copyOf, Sample } from "./sample.ts";

const MAX_ACTIONS = 5_000;
/** Keeps sums of squares finite. */
const MAX_REWARD = 1e100;

/** What decides whether a step is for training. */
export interface Position {
  /** How many rewarded steps came before. */
  readonly place: number;
  readonly at: number | undefined;
  readonly unit: string | undefined;
}

export interface SampledStep extends Position {
  readonly action: string;
  /** Only of an action that was drawn at random. */
  readonly propensity: number | undefined;
  readonly reward: number;
}

export class Survey {
  steps = 0;
  rewarded = 0;
  firstReward = 0;
  readonly actions = new Set<string>();
  /** Of the rewarded steps, until one has none. */
  times: number[] | undefined = [];
  readonly byUnit = new Foretelling();
  /** Of the rewarded steps. */
  readonly sample = new Sample<SampledStep>();

  add(step: Step<unknown>, trajectory: Trajectory<unknown>): void {
    this.steps++;
    const { reward, at, action } = step;
    if (reward === undefined) return;
    if (!(typeof reward === "number" && Math.abs(reward) <= MAX_REWARD) || action === undefined) {
      const fault =
        action === undefined
          ? "it has no action"
          : `its reward must be a finite number within ±${MAX_REWARD}, but is ${show(reward)}`;
      throw new InvalidInputError(
        `Cannot train on ${trajectory.executionId}, decision "${step.decisionId}": ${fault}.`,
      );
    }
    const key = actionKey(action);
    if (this.actions.add(key).size > MAX_ACTIONS) {
      throw new LimitExceededError(`The log has over ${MAX_ACTIONS} actions. Check its action column, or group them.`);
    }
    if (Number.isFinite(at)) this.times?.push(at as number);
    else this.times = undefined;
    if (this.rewarded === 0) this.firstReward = reward;
    const unit = trajectory.unit && copyOf(trajectory.unit);
    const stated = step.propensity ?? step.probabilities?.[indexOfAction(step.actions, action)] ?? 1;
    const propensity = stated > 0 && stated < 1 ? stated : undefined;
    if (unit !== undefined && propensity !== undefined) this.byUnit.add(unit, key, propensity);
    if (this.sample.draws()) {
      this.sample.keep({ place: this.rewarded, at, unit, action: key, propensity, reward }, step.context);
    }
    this.rewarded++;
  }
}

/** Visits the steps in order, for as long as `visit` returns true. */
export async function readSteps<A>(
  pages: AsyncIterable<readonly Trajectory<A>[]>,
  giveWay: GiveWay,
  visit: (step: Step<A>, trajectory: Trajectory<A>) => boolean,
): Promise<void> {
  for await (const page of pages) {
    for (const trajectory of page) for (const step of trajectory.steps) if (!visit(step, trajectory)) return;
    await giveWay();
  }
}
