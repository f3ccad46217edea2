import { InvalidInputError } from "../runtime/errors.ts";
import { show } from "../runtime/limits.ts";
import { checkPolicy } from "./policy.ts";
import type { EvaluationOptions } from "./report.ts";

export type RewardRange = readonly [number, number];

export type Settings<A> = Pick<EvaluationOptions<A>, "baseline" | "rewardModel"> &
  Required<Omit<EvaluationOptions<A>, "baseline" | "rewardModel">>;

export function requireOption(valid: boolean, name: string, wanted: string, value: unknown): void {
  if (!valid) throw new InvalidInputError(`${name} must be ${wanted}, but is ${show(value)}.`);
}

/** A misspelt option would otherwise leave its default in force, and change a verdict in silence. */
export function refuseUnknownOptions(call: string, rest: object): void {
  const [name] = Object.keys(rest);
  if (name !== undefined) throw new InvalidInputError(`${call} has no option ${show(name)}. Check its spelling.`);
}

export function rewardRangeOf(range: RewardRange = [0, 1]): RewardRange {
  const valid = Array.isArray(range) && range.length === 2 && range.every(Number.isFinite) && range[0] < range[1];
  requireOption(valid, "rewardRange", "[least, greatest], two finite numbers in rising order", range);
  return [range[0], range[1]];
}

export function settingsOf<A>(options: EvaluationOptions<A>, candidates: number): Settings<A> {
  const { clipWeight = 100, alpha = 0.05, comparisons = candidates, seed = 0, ...others } = options;
  const { rewardRange, rewardModel, baseline, ...unknown } = others;
  refuseUnknownOptions("Evaluation", unknown);
  requireOption(typeof clipWeight === "number" && clipWeight >= 1, "clipWeight", "at least 1", clipWeight);
  requireOption(typeof alpha === "number" && alpha > 0 && alpha < 1, "alpha", "above 0 and below 1", alpha);
  requireOption(
    Number.isInteger(comparisons) && comparisons >= candidates,
    "comparisons",
    `a whole number no less than the ${candidates} evaluated here`,
    comparisons,
  );
  requireOption(Number.isSafeInteger(seed), "seed", "a whole number", seed);
  requireOption(
    rewardModel === undefined || typeof rewardModel === "function",
    "rewardModel",
    "a function",
    rewardModel,
  );
  if (baseline !== undefined) checkPolicy("The baseline", baseline);
  return { clipWeight, alpha, comparisons, seed, rewardRange: rewardRangeOf(rewardRange), rewardModel, baseline };
}
