import { LoomError } from "../../learning/index.ts";

const FLAGS: Readonly<Record<string, string>> = {
  'the "decision" option': "--decision",
  'the "outcome" option': "--outcome",
  clipWeight: "--clip",
  holdOut: "--hold-out",
  maxFeatures: "--max-features",
  minEffectiveSamples: "--min-effective-samples",
  minLift: "--min-lift",
  minSteps: "--min-steps",
  missingReward: "--missing-reward",
  rewardRange: "--reward-range",
};
const OPTION = new RegExp(`(?<![\\w"])(?:${Object.keys(FLAGS).join("|")})\\b`, "g");

/** The library's remedies name its options. At a terminal they should name the flags. */
export function inFlags(message: string): string {
  return message.replace(OPTION, (option: string) => FLAGS[option] as string);
}

export function throwInFlags(error: unknown): never {
  if (error instanceof LoomError) error.message = inFlags(error.message);
  throw error;
}
