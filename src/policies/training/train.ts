import {
  checkName,
  checkNumber,
  InvalidInputError,
  pagesOf,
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
import { givingWay } from "./give-way.ts";
import { hindsightFields } from "./hindsight.ts";
import { fit, Sums } from "./regression.ts";
import { type Split, splitOf } from "./split.ts";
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
  /** For a log whose contexts may hold what was known only afterwards: leaves out fields that give away the action or reward. */
  readonly screenFields?: boolean;
  readonly signal?: AbortSignal;
}

export interface Training<A = string> {
  readonly policy: PortablePolicy<A>;
  /** Rewarded steps that it learned from. */
  readonly trained: number;
  /** Rewarded steps that are left to evaluate it on. */
  readonly heldOut: number;
  /** The later steps by time or by order, or else whole units, where each unit keeps its action. */
  readonly heldOutBy: Split["by"];
  readonly unrewarded: number;
  readonly actions: number;
  readonly features: number;
  /** Context fields that it does not look at: constant ones, ids, free text, and those too rare for the room. */
  readonly ignoredFields: readonly string[];
  /** Those that `screenFields` left out. */
  readonly hindsightFields: readonly string[];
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
  const { id, algorithm, holdOut, alpha, epsilon, maxFeatures, screenFields } = settingsOf(options);
  const open = typeof log === "function" ? log : (): TrajectorySource<A> => log;

  const giveWay = givingWay(options.signal);

  const survey = new Survey();
  const recorder = new RowRecorder();
  await readSteps(pagesOf(open(), options.signal), giveWay, (step, trajectory) => {
    survey.add(step, trajectory);
    recorder.surveyed(step);
    return true;
  });

  const split = splitOf(survey, holdOut);
  const room = Math.floor(Math.sqrt((2 * MAX_SUMS) / survey.actions.size));
  const sample = survey.sample.table(split.trains);
  const chosen = chooseFeatures(sample, Math.min(maxFeatures, room));
  await giveWay();
  const paths = chosen.fields.map(({ path }) => path);
  const hindsight = screenFields ? hindsightFields(sample, paths) : [];
  const fields = chosen.fields.filter(({ path }) => !hindsight.includes(path));
  const encode = createEncoder(fields);
  const features = dimensionOf(fields);

  const sums = new Map<string, Sums>();
  let trained = 0;
  let read = 0;
  let reachedEnd = false;
  await readSteps(pagesOf(open(), options.signal), giveWay, (step, { unit }) => {
    read++;
    if (!split.trains({ place: trained, at: step.at, unit })) {
      reachedEnd = split.by === "order";
      return !reachedEnd;
    }
    const x = encode(step.context);
    if (!split.mark) recorder.trained(step, x);
    if (step.reward === undefined) return true;
    const key = actionKey(step.action);
    const action = sums.get(key) ?? (sums.set(key, new Sums(features)).get(key) as Sums);
    action.add(x, step.reward - survey.firstReward);
    trained++;
    return true;
  });
  if (!reachedEnd && read < survey.steps) {
    throw new InvalidInputError(
      `Training reads the log twice, but found ${survey.steps} steps and then ${read}. Pass a function that opens it afresh.`,
    );
  }

  if (trained === 0)
    throw new InvalidInputError("Nothing to train on: every unit was held out. Log more units, or lower holdOut.");

  const model = {
    kind: algorithm,
    alpha,
    epsilon,
    fields,
    ...(await fit(sums, features, survey.firstReward, giveWay)),
  };
  const seen = split.mark ?? { trainingRows: recorder.finish() };
  return {
    policy: trainedPolicy<A>({ id, model, ...seen }),
    trained,
    heldOut: Math.max(0, survey.rewarded - trained),
    heldOutBy: split.by,
    unrewarded: survey.steps - survey.rewarded,
    actions: sums.size,
    features,
    ignoredFields: chosen.ignored,
    hindsightFields: hindsight,
  };
}

function settingsOf(options: TrainOptions): Required<Omit<TrainOptions, "signal">> {
  const { id, algorithm = "linucb", holdOut = 0.5, epsilon = 0, maxFeatures = 512, ...others } = options ?? {};
  const { alpha = algorithm === "linucb" ? 0.5 : 1, screenFields = false, signal: _, ...unknown } = others;
  refuseUnknownOptions("trainPolicy", unknown);
  checkName("A policy's id", id);
  if (!ALGORITHMS.includes(algorithm)) {
    throw new InvalidInputError(`algorithm must be one of ${show(ALGORITHMS)}, but is ${show(algorithm)}.`);
  }
  checkShare("holdOut", holdOut);
  checkShare("epsilon", epsilon);
  checkNumber("alpha", alpha);
  checkNumber("maxFeatures", maxFeatures, 1);
  return { id, algorithm, holdOut, alpha, epsilon, maxFeatures, screenFields };
}
