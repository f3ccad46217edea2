import { messageOf } from "../runtime/errors.ts";
import { show } from "../runtime/limits.ts";
import { choiceProblem } from "../runtime/propensity.ts";
import { Contrast } from "./contrast.ts";
import { Distribution } from "./distribution.ts";
import { type Choice, type Policy, shapeProblem } from "./policy.ts";
import { seededRandom } from "./random.ts";
import { NO_CONTEXT } from "./reward-model.ts";
import type { Row } from "./row.ts";
import type { Step } from "./trajectory.ts";
import { WeightCheck } from "./weight-check.ts";

/** Asks one policy what it would do on each row, and keeps the sums of its importance weights. */
export class PolicyTally<A> {
  readonly policy: Policy<A>;
  /** On the row last given to `consult`. */
  readonly distribution = new Distribution();
  readonly againstLogger: Contrast;
  readonly weightCheck = new WeightCheck();
  agreement = 0;
  rawWeights = 0;
  maxWeight = 0;
  clipped = 0;
  weights = 0;
  squaredWeights = 0;
  weightedRewards = 0;
  unsupported = 0;
  /** Rows on which it gave one draw of several possible, in place of its probabilities. */
  drawn = 0;
  readonly #clip: number;
  readonly #random: () => number;
  readonly #trainedUntil: number | undefined;
  readonly #trainedOn: ((step: Step<A>, unit?: string) => boolean) | undefined;

  constructor(policy: Policy<A>, clip: number, seed: number) {
    this.policy = policy;
    this.againstLogger = new Contrast(clip);
    this.#clip = clip;
    this.#random = seededRandom(seed);
    this.#trainedUntil = policy.trainedUntil;
    this.#trainedOn = policy.trainedOn?.();
  }

  /** Ask once for every step, in order. A step without a time cannot be shown to be later than training. */
  mayHaveSeen({ step, trajectory }: Row<A>): boolean {
    if (this.#trainedOn?.(step, trajectory.unit)) return true;
    return this.#trainedUntil !== undefined && (step.at === undefined || step.at <= this.#trainedUntil);
  }

  consult(row: Row<A>): void {
    const { actions, context } = row.step;
    let choice: Choice<A>;
    try {
      choice = this.policy.select(context ?? NO_CONTEXT, actions, { unit: row.trajectory.unit, random: this.#random });
    } catch (error) {
      row.refuse(`policy ${show(this.policy.id)} threw: ${messageOf(error)}`, error);
    }
    const problem = shapeProblem(choice) ?? this.#take(row, choice);
    if (problem) row.refuse(`policy ${show(this.policy.id)} gave an unusable choice: ${problem}`);
    this.againstLogger.againstLogger(row, this.distribution);
  }

  /** Counts the row last consulted, and returns its clipped weight. */
  add(row: Row<A>, unit: number, reward: number): number {
    const chance = this.distribution.values[row.index] as number;
    const raw = chance / row.propensity;
    const weight = Math.min(raw, this.#clip);
    this.agreement += chance;
    this.rawWeights += raw;
    if (raw > this.maxWeight) this.maxWeight = raw;
    if (raw > weight) this.clipped++;
    this.weights += weight;
    this.squaredWeights += weight * weight;
    this.weightedRewards += weight * reward;
    if (this.againstLogger.exact) this.unsupported += this.againstLogger.excess;
    this.weightCheck.add(unit, this.againstLogger, raw, row.propensity);
    return weight;
  }

  /** The self-normalised estimate, once some logged action has had weight. */
  value(): number | undefined {
    return this.weights > 0 ? this.weightedRewards / this.weights : undefined;
  }

  #take(row: Row<A>, choice: Choice<A>): string | undefined {
    const { actions } = row.step;
    const { action, propensity, probabilities } = choice;
    const index = row.table.indexOf(action);
    if (index < 0) return choiceProblem(action, actions, undefined, undefined);
    if (probabilities === undefined) {
      if (propensity !== undefined && propensity !== 1) this.drawn++;
      this.distribution.concentrate(index, 1, actions.length);
      return choiceProblem(action, undefined, propensity, undefined);
    }
    const problem = this.distribution.load(probabilities, actions.length);
    if (problem) return problem;
    const stated = this.distribution.values[index] as number;
    const agrees = stated > 0 && (propensity === undefined || propensity === stated);
    return agrees ? undefined : choiceProblem(action, actions, propensity, probabilities);
  }
}
