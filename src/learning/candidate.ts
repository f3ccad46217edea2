import { Contrast } from "./contrast.ts";
import { LiftSequence } from "./lift-sequence.ts";
import type { Policy } from "./policy.ts";
import { PolicyTally } from "./policy-tally.ts";
import { type RewardModel, RunningMeans, SuppliedModel } from "./reward-model.ts";
import type { Row } from "./row.ts";
import type { Settings } from "./settings.ts";

/** All that is accumulated about one candidate. It shares nothing with the others, so company changes no figure. */
export class Candidate<A> {
  readonly settings: Settings<A>;
  readonly tally: PolicyTally<A>;
  readonly baseline: PolicyTally<A> | undefined;
  readonly lift = new LiftSequence();
  /** The same comparison, of how often the reward is missing. */
  readonly missing = new LiftSequence();
  readonly skipped = { inTraining: 0, noAlternatives: 0, singleAction: 0, noPropensity: 0, noReward: 0 };
  /** By action slot. */
  readonly coverage: ({ steps: number; rewarded: number } | undefined)[] = [];
  evaluated = 0;
  explored = 0;
  withoutContext = 0;
  withDistribution = 0;
  rewards = 0;
  leastReward = Infinity;
  greatestReward = -Infinity;
  doublyRobust = 0;
  readonly #contrast: Contrast;
  readonly #model: RewardModel<A>;
  readonly #floor: number;
  readonly #span: number;

  constructor(policy: Policy<A>, settings: Settings<A>) {
    const { baseline, clipWeight, seed, rewardModel, rewardRange } = settings;
    this.settings = settings;
    this.tally = new PolicyTally(policy, clipWeight, seed);
    this.baseline = baseline && new PolicyTally(baseline, clipWeight, seed);
    this.#contrast = baseline ? new Contrast(clipWeight) : this.tally.againstLogger;
    this.#floor = rewardRange[0];
    this.#span = rewardRange[1] - rewardRange[0];
    this.#model = rewardModel ? new SuppliedModel(rewardModel) : new RunningMeans(this.#floor + this.#span / 2);
  }

  add(row: Row<A>, unit: number): void {
    const { reward } = row.step;
    const { tally, baseline } = this;
    const seenByBaseline = baseline?.mayHaveSeen(row);
    const skip = tally.mayHaveSeen(row) || seenByBaseline ? "inTraining" : row.flaw;
    if (skip !== undefined) {
      this.skipped[skip]++;
      return;
    }
    tally.consult(row);
    if (baseline) {
      baseline.consult(row);
      this.#contrast.againstBaseline(row, tally.distribution, baseline.distribution);
    }
    this.missing.add(unit, this.#contrast, reward === undefined ? 1 : 0);
    this.coverage[row.slot] ??= { steps: 0, rewarded: 0 };
    const coverage = this.coverage[row.slot] as { steps: number; rewarded: number };
    coverage.steps++;
    if (reward === undefined) {
      this.skipped.noReward++;
      return;
    }
    coverage.rewarded++;
    this.#score(row, unit, reward);
  }

  #score(row: Row<A>, unit: number, reward: number): void {
    this.evaluated++;
    if (row.propensity < 1) this.explored++;
    if (row.step.context === undefined) this.withoutContext++;
    if (row.logger !== undefined) this.withDistribution++;
    this.rewards += reward;
    if (reward < this.leastReward) this.leastReward = reward;
    if (reward > this.greatestReward) this.greatestReward = reward;
    const weight = this.tally.add(row, unit, reward);
    this.baseline?.add(row, unit, reward);
    const model = this.#model;
    this.doublyRobust += model.expect(row, this.tally.distribution) + weight * (reward - model.predict(row, row.index));
    model.learn(row, reward);
    this.lift.add(unit, this.#contrast, (reward - this.#floor) / this.#span);
  }
}
