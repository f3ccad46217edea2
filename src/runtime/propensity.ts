/** The rules for a logged choice, the same when it is written and when a log is read. */

import { isDeepStrictEqual } from "node:util";
import { show } from "./limits.ts";

/** Room for probabilities that were rounded or computed in single precision. */
const TOLERANCE = 1e-6;

/** Where `action` stands in `actions`, by value, or -1. */
export function indexOfAction(actions: readonly unknown[], action: unknown): number {
  const index = actions.indexOf(action);
  if (index >= 0 || typeof action !== "object") return index;
  return actions.findIndex((other) => isDeepStrictEqual(other, action));
}

export function propensityProblem(propensity: unknown): string | undefined {
  if (typeof propensity === "number" && propensity > 0 && propensity <= 1) return undefined;
  return `propensity must be above 0 and at most 1, but is ${show(propensity)}`;
}

export function probabilitiesProblem(probabilities: ArrayLike<unknown>, actionCount: number): string | undefined {
  if (probabilities?.length !== actionCount) {
    return `probabilities must have one entry for each of the ${actionCount} actions, but is ${show(probabilities)}`;
  }
  let sum = 0;
  for (let i = 0; i < actionCount; i++) {
    const p = probabilities[i];
    if (typeof p !== "number" || !(p >= 0 && p <= 1))
      return `probabilities[${i}] must be from 0 to 1, but is ${show(p)}`;
    sum += p;
  }
  return Math.abs(sum - 1) <= TOLERANCE ? undefined : `probabilities must sum to 1, but sum to ${sum}`;
}

/** What is wrong with a choice and the odds claimed for it, or undefined. */
export function choiceProblem(
  action: unknown,
  actions: readonly unknown[] | undefined,
  propensity: number | undefined,
  probabilities: readonly number[] | undefined,
): string | undefined {
  const index = actions ? indexOfAction(actions, action) : 0;
  if (index < 0) return `action ${show(action)} is not one of ${show(actions)}`;
  const problem = propensity === undefined ? undefined : propensityProblem(propensity);
  if (problem || probabilities === undefined) return problem;
  if (!actions) return "probabilities need the alternatives that they line up with";
  const malformed = probabilitiesProblem(probabilities, actions.length);
  if (malformed) return malformed;
  const stated = probabilities[index] as number;
  if (stated === 0) return `probabilities give the chosen action ${show(action)} no chance`;
  if (propensity === undefined || Math.abs(stated - propensity) <= TOLERANCE) return undefined;
  return `propensity is ${propensity}, but probabilities give action ${show(action)} ${stated}`;
}
