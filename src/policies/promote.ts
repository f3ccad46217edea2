import {
  checkName,
  type EvaluationReport,
  evaluatePolicy,
  type GateThresholds,
  InvalidInputError,
  messageOf,
  type Policy,
  policyManifest,
  refuseUnknownOptions,
  type StreamedEvaluationOptions,
  type TrajectorySource,
  type Verdict,
} from "../learning/index.ts";
import type { LinearModel } from "./linear/model.ts";
import { trainedPolicy } from "./linear/trained-policy.ts";
import { exactSelect, withFloor } from "./mixture.ts";
import { checkShare } from "./options.ts";
import { DEFAULT_FLOOR, type Pin, type PinnedManifest, readPin } from "./pinned.ts";
import { fileOf, type PolicyFile } from "./policy-file.ts";

/**
 * In characters, about 750,000 rows' worth. A pin has no room for more, and can go without: scoring a
 * baseline on its own training rows only makes it harder to beat.
 */
const MAX_PINNED_HASHES = 4_000_000;

/** The part of a Loom that promotion uses. */
export interface PinKeeper<Entry> {
  pins(
    name: string,
    options: { last: number },
  ): Promise<readonly { readonly revision: number; readonly manifest: object | undefined }[]>;
  pin(name: string, manifest: PinnedManifest, options: { by?: string; expectedRevision: number }): Promise<Entry>;
}

export interface PromoteOptions<A = string> {
  readonly log: TrajectorySource<A>;
  /** Who to name in the pin history. */
  readonly by?: string;
  /** The exploration floor to evaluate and serve the candidate with. Default 0.05. */
  readonly floor?: number;
  /** While a policy is pinned, that is the `baseline`. */
  readonly evaluation?: StreamedEvaluationOptions<A>;
  readonly thresholds?: GateThresholds;
}

export interface Promotion<A, Entry> {
  /** Of the candidate as it would serve, with its floor. */
  readonly report: EvaluationReport<A>;
  readonly verdict: Verdict;
  /** The new entry of the pin history. Absent when the gate refused. */
  readonly pin?: Entry;
}

/**
 * Evaluates a candidate against the policy that is pinned now, or with none against the log, and
 * pins it if the gate agrees. If the pin changes meanwhile, it rejects with `PinConflictError`.
 *
 * @example
 * const { verdict } = await promotePolicy(loom, "route", policy, { log, by: "nightly" });
 */
export async function promotePolicy<A, Entry>(
  loom: PinKeeper<Entry>,
  name: string,
  candidate: Policy<A>,
  options: PromoteOptions<A>,
): Promise<Promotion<A, Entry>> {
  const { log, by, floor = DEFAULT_FLOOR, evaluation, thresholds, ...unknown } = options ?? {};
  refuseUnknownOptions("promotePolicy", unknown);
  checkName("A pin's name", name);
  checkShare("floor", floor);
  const artifact = artifactOf(fileOf(candidate));

  const current = (await loom.pins(name, { last: 1 })).at(-1);
  const baseline = baselineOf(name, current?.manifest, evaluation?.baseline);
  const report = await evaluatePolicy(log, asServed({ policy: candidate, floor }), { ...evaluation, baseline });
  const manifest = policyManifest(candidate, report, { promotedAt: Date.now(), thresholds, artifact });
  const { verdict } = manifest;
  if (!verdict.ok) return { report, verdict };
  const pin = await loom.pin(name, { ...manifest, floor }, { by, expectedRevision: current?.revision ?? 0 });
  return { report, verdict, pin };
}

function artifactOf(file: PolicyFile): PolicyFile {
  const { id, model, trainingRows } = file;
  if (!trainingRows || trainingRows.rows.length <= MAX_PINNED_HASHES) return file;
  return trainedPolicy({ id, model: model as LinearModel }).toJSON();
}

/** The floor costs some reward, so the evidence must be about the policy with it. */
function asServed<A>({ policy, floor }: Pin<A>): Policy<A> {
  return { ...policy, select: withFloor(exactSelect(policy), floor) };
}

function baselineOf<A>(
  name: string,
  manifest: object | undefined,
  given: Policy<A> | undefined,
): Policy<A> | undefined {
  if (!manifest) return given;
  let pin: Pin<A>;
  try {
    pin = readPin(name, manifest);
  } catch (cause) {
    if (given) return given;
    throw new InvalidInputError(
      `A candidate must beat what is pinned as "${name}", which cannot be loaded. ${messageOf(cause)} Or roll it back, or give it as the baseline.`,
      { cause },
    );
  }
  if (!given) return asServed(pin);
  throw new InvalidInputError(
    `A candidate must beat "${pin.policy.id}", which is pinned as "${name}". Give no other baseline.`,
  );
}
