import { InvalidInputError } from "../runtime/errors.ts";
import type { Context } from "../runtime/events.ts";
import { checkName, show } from "../runtime/limits.ts";
import type { Step } from "./trajectory.ts";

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
  /**
   * For a policy whose training steps no time marks off. It starts one pass: the result is asked about every step,
   * in order, and says whether that step trained this policy. Evaluation skips those that did.
   */
  trainedOn?(): (step: Step<unknown>, unit?: string) => boolean;
  select(context: Context, actions: readonly A[], draw?: Draw): Choice<A>;
}

export function checkPolicy(what: string, policy: unknown): void {
  const { id, version, trainedUntil, select } = (policy ?? {}) as Partial<Policy>;
  if (typeof select !== "function") {
    throw new InvalidInputError(`${what} must be { id, version, select(context, actions) }, but is ${show(policy)}.`);
  }
  checkName(`${what}'s id`, id);
  checkName(`${what}'s version`, version);
  if (trainedUntil !== undefined && !Number.isFinite(trainedUntil)) {
    throw new InvalidInputError(`${what}'s trainedUntil must be a finite number, but is ${show(trainedUntil)}.`);
  }
}

/** Catches a `select` that is async, or returns the bare action. */
export function shapeProblem(choice: unknown): string | undefined {
  if (typeof choice === "object" && choice !== null && !(choice instanceof Promise)) return undefined;
  return `select must return { action } at once, but returned ${String(choice)}`;
}
