import type { PolicyIdentity } from "./report.ts";

export interface SummaryOptions {
  /** Default `[0, 1]`. */
  readonly rewardRange?: readonly [number, number];
  /** Gives each action a `timeline` of at most this many periods. */
  readonly periods?: number;
  readonly signal?: AbortSignal;
  /** Called, and awaited, after each page with the number of steps read so far. */
  readonly onProgress?: (steps: number) => unknown;
}

export interface Traffic {
  readonly steps: number;
  readonly rewarded: number;
  /** `rewarded / steps`. */
  readonly coverage: number;
  readonly meanReward?: number;
}

export interface ActionSummary<A = string> extends Traffic {
  readonly action: A;
  /** Its part of the decision's steps. */
  readonly share: number;
  /** The periods in which it was taken, oldest first. Each lasts the decision's `periodMs`. */
  readonly timeline?: readonly (Traffic & { readonly from: number })[];
}

export interface FailingCheck {
  readonly check:
    | "alternatives"
    | "propensities"
    | "explored"
    | "weights"
    | "rewards"
    | "missingRewards"
    | "rewardRange";
  readonly message: string;
}

export interface DecisionSummary<A = string> extends Traffic {
  readonly name: string;
  /** Steps with a reward, a propensity and more than one action. */
  readonly evaluable: number;
  readonly firstAt?: number;
  readonly lastAt?: number;
  readonly periodMs?: number;
  /** Most taken first. */
  readonly actions: readonly ActionSummary<A>[];
  readonly policies: readonly (PolicyIdentity & { readonly steps: number })[];
  /** The outcome keys that reward it. With several and none chosen, every `meanReward` is absent. */
  readonly outcomes: readonly string[];
  readonly failingChecks: readonly FailingCheck[];
}

/** Plain JSON. */
export interface LogSummary<A = string> {
  readonly steps: number;
  /** Most steps first. */
  readonly decisions: readonly DecisionSummary<A>[];
  readonly warnings: readonly string[];
}
