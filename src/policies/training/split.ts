import { InvalidInputError } from "../../learning/index.ts";
import type { Position, Survey } from "./survey.ts";
import { isTrainingUnit } from "./training-units.ts";

/** Which steps train a policy. The rest are held out. */
export interface Split {
  readonly by: "time" | "order" | "unit";
  /** How the policy will know its training steps. A split by order must record them as they are read. */
  readonly mark?: { readonly trainedUntil: number } | { readonly trainingUnits: number };
  trains(position: Position): boolean;
}

export function splitOf(survey: Survey, holdOut: number): Split {
  const share = 1 - holdOut;
  const wanted = Math.round(survey.rewarded * share);
  if (wanted === 0) {
    throw new InvalidInputError(
      `Nothing to train on: ${survey.rewarded} of the log's ${survey.steps} steps have a reward, and holdOut is ${holdOut}. Record more outcomes.`,
    );
  }
  if (holdOut > 0 && survey.byUnit.shown) {
    const trains = ({ unit }: Position): boolean => unit !== undefined && isTrainingUnit(unit, share);
    return { by: "unit", mark: { trainingUnits: share }, trains };
  }
  const trainedUntil = survey.times && splitTime(survey.times, wanted);
  if (trainedUntil === undefined) return { by: "order", trains: ({ place }) => place < wanted };
  return { by: "time", mark: { trainedUntil }, trains: ({ at }) => (at as number) <= trainedUntil };
}

/** The time up to which about `wanted` steps lie, or undefined when steps that share a time leave no such split. */
function splitTime(times: readonly number[], wanted: number): number | undefined {
  const sorted = Float64Array.from(times).sort();
  const time = sorted[wanted - 1] as number;
  if (wanted === sorted.length || time < (sorted.at(-1) as number)) return time;
  return sorted[sorted.indexOf(time) - 1];
}
