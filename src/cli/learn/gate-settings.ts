import { type EvaluationOptions, type GateThresholds, InvalidInputError } from "../../learning/index.ts";
import { loadUserModule } from "../user-module.ts";
import type { GateFlags, SourceFlags } from "./flags.ts";
import { policyFor } from "./policy-spec.ts";

type RewardModel = EvaluationOptions<unknown>["rewardModel"];

export async function evaluationOf(flags: GateFlags & SourceFlags): Promise<EvaluationOptions<unknown>> {
  const { clip: clipWeight, rewardRange, alpha, comparisons, seed } = flags;
  const rewardModel = flags.rewardModel === undefined ? undefined : await loadRewardModel(flags.rewardModel);
  const baseline = flags.baseline === undefined ? undefined : await policyFor(flags, flags.baseline);
  return { baseline, clipWeight, rewardRange, rewardModel, alpha, comparisons, seed };
}

export function thresholdsOf({ minSteps, minLift, minEffectiveSamples }: GateFlags): GateThresholds {
  return { minSteps, minLift, minEffectiveSamples };
}

async function loadRewardModel(path: string): Promise<RewardModel> {
  const { default: model } = await loadUserModule(path);
  if (typeof model === "function") return model as RewardModel;
  throw new InvalidInputError(`The default export of ${path} must be a function, (context, action) => reward.`);
}
