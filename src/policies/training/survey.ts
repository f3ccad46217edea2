/** The first pass over a log, which finds where to split it and what its contexts look like. */

import {
  type Context,
  InvalidInputError,
  LimitExceededError,
  pagesOf,
  type Step,
  seededRandom,
  show,
  type TrajectorySource,
} from "../../learning/index.ts";
import { actionKey } from "../actions.ts";

const MAX_ACTIONS = 5_000;
/** Keeps sums of squares finite. */
const MAX_REWARD = 1e100;
const SAMPLE = { rows: 20_000, characters: 8_000_000 };

interface Sampled {
  /** How many rewarded steps came before. */
  readonly place: number;
  readonly at: number | undefined;
  readonly lot: number;
  /** Text, because a parser's strings can keep whole chunks of its file in memory. */
  readonly context: string;
}

export class Survey {
  steps = 0;
  rewarded = 0;
  firstReward = 0;
  readonly actions = new Set<string>();
  /** Of the rewarded steps, until one has none. */
  times: number[] | undefined = [];
  #sample: Sampled[] = [];
  #sampledCharacters = 0;
  #samplingRate = 1;
  readonly #random = seededRandom(0);

  add(step: Step<unknown>, executionId: string): void {
    this.steps++;
    const { reward, at, action } = step;
    if (reward === undefined) return;
    if (!(typeof reward === "number" && Math.abs(reward) <= MAX_REWARD) || action === undefined) {
      const fault =
        action === undefined
          ? "it has no action"
          : `its reward must be a finite number within ±${MAX_REWARD}, but is ${show(reward)}`;
      throw new InvalidInputError(`Cannot train on ${executionId}, decision "${step.decisionId}": ${fault}.`);
    }
    if (this.actions.add(actionKey(action)).size > MAX_ACTIONS) {
      throw new LimitExceededError(`The log has over ${MAX_ACTIONS} actions. Check its action column, or group them.`);
    }
    if (Number.isFinite(at)) this.times?.push(at as number);
    else this.times = undefined;
    if (this.rewarded === 0) this.firstReward = reward;
    const lot = this.#random();
    if (lot < this.#samplingRate)
      this.#keep({ place: this.rewarded, at, lot, context: JSON.stringify(step.context ?? {}) });
    this.rewarded++;
  }

  /** An even sample of the contexts of the rewarded steps that `wanted` accepts. */
  *contexts(wanted: (place: number, at: number | undefined) => boolean): Generator<Context> {
    for (const { place, at, context } of this.#sample) if (wanted(place, at)) yield JSON.parse(context);
  }

  #keep(row: Sampled): void {
    this.#sampledCharacters += row.context.length;
    if (this.#sample.push(row) <= SAMPLE.rows && this.#sampledCharacters <= SAMPLE.characters) return;
    this.#samplingRate /= 2;
    this.#sample = this.#sample.filter(({ lot }) => lot < this.#samplingRate);
    this.#sampledCharacters = this.#sample.reduce((sum, { context }) => sum + context.length, 0);
  }
}

/** Visits the steps in order, for as long as `visit` returns true. */
export async function readSteps<A>(
  log: TrajectorySource<A>,
  signal: AbortSignal | undefined,
  visit: (step: Step<A>, executionId: string) => boolean,
): Promise<void> {
  for await (const page of pagesOf(log, signal)) {
    for (const { steps, executionId } of page) for (const step of steps) if (!visit(step, executionId)) return;
  }
}
