import { InvalidInputError } from "../../learning/index.ts";
import type { Position, Survey } from "./survey.ts";
import { isTrainingUnit } from "./training-units.ts";

/** The least share of the steps asked for that a split by time may leave to training, and to evaluation. */
const LEAST_PART = 0.2;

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

/**
 * The time up to which the nearest number to `wanted` steps lie. Steps that share a time stay together, and where that
 * would leave either part a mere sliver, as the dates of a log of about one day do, there is no such time.
 */
function splitTime(times: readonly number[], wanted: number): number | undefined {
  const sorted = Float64Array.from(times).sort();
  const time = sorted[wanted - 1] as number;
  const [count] = [sorted.lastIndexOf(time) + 1, sorted.indexOf(time)]
    .filter((count) => count >= LEAST_PART * wanted && sorted.length - count >= LEAST_PART * (sorted.length - wanted))
    .sort((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted));
  return count === undefined ? undefined : sorted[count - 1];
}
