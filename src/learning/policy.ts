import type { Context } from "../runtime/events.ts";

/** Gives a sticky policy its unit, and evaluation a seeded source, so that a report is repeatable. */
export interface Draw {
  readonly unit?: string;
  random(): number;
}

export interface Choice<A = string> {
  readonly action: A;
  /** The probability with which `action` was drawn. */
  readonly propensity?: number;
  /** Lines up with `actions`. It makes an evaluation exact where one draw would be noisy. */
  readonly probabilities?: readonly number[];
}

/** One snapshot of a way to choose. Training makes a new version, and never changes this one. */
export interface Policy<A = string> {
  readonly id: string;
  readonly version: string;
  /** Evaluation uses only decisions made after this time. */
  readonly trainedUntil?: number;
  select(context: Context, actions: readonly A[], draw?: Draw): Choice<A>;
}
