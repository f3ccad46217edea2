import {
  checkName,
  checkNumber,
  InvalidInputError,
  refuseUnknownOptions,
  show,
  type TrajectorySource,
} from "../../learning/index.ts";
import { actionKey } from "../actions.ts";
import { createEncoder, dimensionOf } from "../linear/encoder.ts";
import { ALGORITHMS, type Algorithm } from "../linear/model.ts";
import { trainedPolicy } from "../linear/trained-policy.ts";
import { checkShare } from "../options.ts";
import type { PortablePolicy } from "../policy-file.ts";
import { chooseFeatures } from "./choose-features.ts";
import { fit, Sums } from "./regression.ts";
import { readSteps, Survey } from "./survey.ts";
import { RowRecorder } from "./training-rows.ts";

/** The numbers that training may hold for all actions together: 128 MB. */
const MAX_SUMS = 16_000_000;

export interface TrainOptions {
  /** The policy's id. Its version is a hash of what it learned. */
  readonly id: string;
  /** Default `"linucb"`. */
  readonly algorithm?: Algorithm;
  /** The later share of the rewarded steps, which is kept for evaluation. Default 0.5. */
  readonly holdOut?: number;
  /** Multiplies the uncertainty of each prediction. Default 0.5 for LinUCB and 1 for Thompson sampling. */
  readonly alpha?: number;
  /** The share of choices spread over all actions. Default 0, since `pinnedPolicy` adds its own floor. */
  readonly epsilon?: number;
  /** Default 512, and fewer past 120 actions. The rarest categories and fields go first. */
  readonly maxFeatures?: number;
  readonly signal?: AbortSignal;
}

export interface Training<A = string> {
  readonly policy: PortablePolicy<A>;
  /** Rewarded steps that it learned from. */
  readonly trained: number;
  /** Rewarded steps that are left to evaluate it on. */
  readonly heldOut: number;
  readonly unrewarded: number;
  readonly actions: number;
  readonly features: number;
  /** Context fields that it does not look at: constant ones, ids, free text, and those too rare for the room. */
  readonly ignoredFields: readonly string[];
}

/**
 * Learns from the earlier part of a log which action suits which context. The policy knows the rows
 * that trained it, so evaluating it on the same log scores only the rest. The log is read twice, so
 * pass a stream that cannot restart as a function that makes it.
 *
 * @example
 * const log = trajectories(loom.events(), { decision: "route" });
 * const { policy } = await trainPolicy(log, { id: "route" });
 * const report = await evaluatePolicy(log, policy);
 */
export async function trainPolicy<A = string>(
  log: TrajectorySource<A> | (() => TrajectorySource<A>),
  options: TrainOptions,
): Promise<Training<A>> {
  const { id, algorithm, holdOut, alpha, epsilon, maxFeatures } = settingsOf(options);
  const open = typeof log === "function" ? log : (): TrajectorySource<A> => log;

  const survey = new Survey();
  const recorder = new RowRecorder();
  await readSteps(open(), options.signal, (step, executionId) => {
    survey.add(step, executionId);
    recorder.surveyed(step);
    return true;
  });

  const wanted = Math.round(survey.rewarded * (1 - holdOut));
  if (wanted === 0) {
    throw new InvalidInputError(
      `Nothing to train on: ${survey.rewarded} of the log's ${survey.steps} steps have a reward, and holdOut is ${holdOut}. Record more outcomes.`,
    );
  }
  const trainedUntil = survey.times && splitTime(survey.times, wanted);
  const trains = (place: number, at: number | undefined): boolean =>
    trainedUntil === undefined ? place < wanted : (at as number) <= trainedUntil;

  const room = Math.floor(Math.sqrt((2 * MAX_SUMS) / survey.actions.size));
  const { fields, ignored } = chooseFeatures(survey.contexts(trains), Math.min(maxFeatures, room));
  const encode = createEncoder(fields);
  const features = dimensionOf(fields);

  const sums = new Map<string, Sums>();
  let trained = 0;
  let read = 0;
  await readSteps(open(), options.signal, (step) => {
    read++;
    if (!trains(trained, step.at)) return trainedUntil !== undefined;
    const x = encode(step.context);
    if (trainedUntil === undefined) recorder.trained(step, x);
    if (step.reward === undefined) return true;
    const key = actionKey(step.action);
    const action = sums.get(key) ?? (sums.set(key, new Sums(features)).get(key) as Sums);
    action.add(x, step.reward - survey.firstReward);
    trained++;
    return true;
  });
  if (trainedUntil === undefined ? trained < wanted : read < survey.steps) {
    throw new InvalidInputError(
      `Training reads the log twice, but found ${survey.steps} steps and then ${read}. Pass a function that opens it afresh.`,
    );
  }

  const model = { kind: algorithm, alpha, epsilon, fields, ...fit(sums, features, survey.firstReward) };
  const seen = trainedUntil === undefined ? { trainingRows: recorder.finish() } : { trainedUntil };
  return {
    policy: trainedPolicy<A>({ id, model, ...seen }),
    trained,
    heldOut: Math.max(0, survey.rewarded - trained),
    unrewarded: survey.steps - survey.rewarded,
    actions: sums.size,
    features,
    ignoredFields: ignored,
  };
}

function settingsOf(options: TrainOptions): Required<Omit<TrainOptions, "signal">> {
  const { id, algorithm = "linucb", holdOut = 0.5, epsilon = 0, maxFeatures = 512, ...others } = options ?? {};
  const { alpha = algorithm === "linucb" ? 0.5 : 1, signal: _, ...unknown } = others;
  refuseUnknownOptions("trainPolicy", unknown);
  checkName("A policy's id", id);
  if (!ALGORITHMS.includes(algorithm)) {
    throw new InvalidInputError(`algorithm must be one of ${show(ALGORITHMS)}, but is ${show(algorithm)}.`);
  }
  checkShare("holdOut", holdOut);
  checkShare("epsilon", epsilon);
  checkNumber("alpha", alpha);
  checkNumber("maxFeatures", maxFeatures, 1);
  return { id, algorithm, holdOut, alpha, epsilon, maxFeatures };
}

/** The time up to which about `wanted` steps lie, or undefined when steps that share a time leave no such split. */
function splitTime(times: readonly number[], wanted: number): number | undefined {
  const sorted = Float64Array.from(times).sort();
  const time = sorted[wanted - 1] as number;
  if (wanted === sorted.length || time < (sorted.at(-1) as number)) return time;
  return sorted[sorted.indexOf(time) - 1];
}
