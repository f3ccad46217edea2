import { type EvaluationOptions, type GateThresholds, InvalidInputError } from "../../learning/index.ts";
import { loadUserModule } from "../user-module.ts";
import type { GateFlags } from "./flags.ts";

type RewardModel = EvaluationOptions<unknown>["rewardModel"];

export async function evaluationOf(flags: GateFlags): Promise<EvaluationOptions<unknown>> {
  const { clip: clipWeight, rewardRange, alpha, comparisons, seed } = flags;
  const rewardModel = flags.rewardModel === undefined ? undefined : await loadRewardModel(flags.rewardModel);
  return { clipWeight, rewardRange, rewardModel, alpha, comparisons, seed };
}

export function thresholdsOf({ minSteps, minLift, minEffectiveSamples }: GateFlags): GateThresholds {
  return { minSteps, minLift, minEffectiveSamples };
}

async function loadRewardModel(path: string): Promise<RewardModel> {
  const { default: model } = await loadUserModule(path);
  if (typeof model === "function") return model as RewardModel;
  throw new InvalidInputError(`The default export of ${path} must be a function, (context, action) => reward.`);
}
