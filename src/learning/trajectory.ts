import type { Context } from "../runtime/events.ts";

/** One logged choice, and the reward that was credited to it. */
export interface Step<A = string> {
  readonly decisionId: string;
  /** When it was made. A policy with `trainedUntil` is scored only on steps that are known to be later. */
  readonly at?: number;
  readonly context?: Context;
  /** Empty when the alternatives were not logged. */
  readonly actions: readonly A[];
  readonly action: A;
  readonly propensity?: number;
  /** The logger's whole distribution, lined up with `actions`. */
  readonly probabilities?: readonly number[];
  readonly reward?: number;
  /** The decision's name, such as `route` for `route#2`. Default `decisionId`. */
  readonly name?: string;
  /** Who chose. */
  readonly policy?: { readonly id: string; readonly version: string };
}

/** The steps of one execution tree that share a unit. Errors name a step by `executionId` and `decisionId`. */
export interface Trajectory<A = string> {
  readonly executionId: string;
  readonly unit?: string;
  readonly steps: readonly Step<A>[];
}

/** Trajectories many at a time, so that a reader pays for no `await` a row. */
export interface TrajectoryPages<A = string> {
  pages(): AsyncIterable<readonly Trajectory<A>[]> | Iterable<readonly Trajectory<A>[]>;
  /** What the source found amiss in its last complete reading. Reports repeat it. */
  readonly warnings?: readonly string[];
}

export type TrajectorySource<A = string> = TrajectoryPages<A> | Iterable<Trajectory<A>> | AsyncIterable<Trajectory<A>>;
