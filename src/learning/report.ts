import type { Context } from "../runtime/events.ts";
import type { Policy } from "./policy.ts";

export interface EvaluationOptions<A = string> {
  /** The largest importance weight that a step may carry. Default 100. `Infinity` clips nothing. */
  readonly clipWeight?: number;
  /** The least and greatest reward that can occur. Default `[0, 1]`. */
  readonly rewardRange?: readonly [number, number];
  /** Predicts a reward, for the doubly robust estimate. Default: each action's mean over earlier steps. */
  readonly rewardModel?: (context: Context, action: A) => number;
  /** The chance, over all looks and all candidates, that an interval's lower end is too high. Default 0.05. */
  readonly alpha?: number;
  /** How many candidates share `alpha`, if more were tried than are evaluated here. */
  readonly comparisons?: number;
  /** Measures lift against this policy, in place of whatever wrote the log. */
  readonly baseline?: Policy<A>;
  /** Seeds the `draw.random` that policies are given. Default 0. */
  readonly seed?: number;
}

export interface PolicyIdentity {
  readonly id: string;
  readonly version: string;
}

export interface Interval {
  readonly lower: number;
  readonly upper: number;
}

/** A step is counted under the first of these that applies. */
export interface Skipped {
  /** It trained the candidate or the baseline, or is not known to be later than their `trainedUntil`. */
  readonly inTraining: number;
  readonly noAlternatives: number;
  readonly singleAction: number;
  readonly noPropensity: number;
  readonly noReward: number;
}

export interface RewardCoverage<A = string> {
  readonly action: A;
  /** Steps that took this action and lack nothing, unless a reward. */
  readonly steps: number;
  readonly rewarded: number;
  readonly coverage: number;
}

/** Each is true when it passed. */
export interface Checks {
  /** Some evaluated step had a propensity below 1. */
  readonly explored: boolean;
  /** The importance weights average 1, as they do when propensities are right. */
  readonly weights: boolean;
  /** Rewards go missing no more and no less for the candidate's choices than for the others. */
  readonly missingRewards: boolean;
  /** Every reward lay in `rewardRange`. */
  readonly rewardRange: boolean;
}

/** Plain JSON. A figure without evidence is absent, never zero. */
export interface EvaluationReport<A = string> {
  readonly policy: PolicyIdentity;
  /** Present when lift is measured against a baseline. */
  readonly baseline?: PolicyIdentity & { readonly estimatedValue?: number };
  readonly evaluated: number;
  /** The independent units among the evaluated steps. */
  readonly units: number;
  readonly skipped: Skipped;
  /** The mean probability that the candidate gives to the logged action. */
  readonly agreement?: number;
  /** The mean reward of the evaluated steps. */
  readonly loggedValue?: number;
  /** `"none"` when the log holds no evidence about the candidate. */
  readonly estimator: "snips" | "none";
  readonly estimatedValue?: number;
  readonly estimates: { readonly ips?: number; readonly snips?: number; readonly doublyRobust?: number };
  /** `estimatedValue` less `loggedValue`, or less the baseline's `estimatedValue`. */
  readonly lift?: number;
  /** Holds however often it is looked at while the log grows. It weights units equally. */
  readonly liftInterval?: Interval;
  readonly effectiveSampleSize?: number;
  /** Before clipping. */
  readonly meanWeight?: number;
  /** Before clipping. */
  readonly maxWeight?: number;
  /** How many steps had their weight clipped. */
  readonly clipped: number;
  /** The share of the candidate's choices that the logger made never, or too rarely to weigh. */
  readonly unsupported?: number;
  /** The least and greatest reward among the evaluated steps. */
  readonly observedRewards?: readonly [number, number];
  readonly rewardCoverage: readonly RewardCoverage<A>[];
  readonly checks: Checks;
  readonly settings: {
    readonly alpha: number;
    readonly comparisons: number;
    /** Absent when nothing is clipped. */
    readonly clipWeight?: number;
    readonly rewardRange: readonly [number, number];
  };
  readonly warnings: readonly string[];
}
