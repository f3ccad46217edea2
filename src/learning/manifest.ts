import { InvalidInputError } from "../runtime/errors.ts";
import { show } from "../runtime/limits.ts";
import { present } from "./build-report.ts";
import { type GateThresholds, promotionGate, thresholdsOf, type Verdict } from "./gate.ts";
import type { Policy } from "./policy.ts";
import type { EvaluationReport, PolicyIdentity } from "./report.ts";
import { refuseUnknownOptions, requireOption } from "./settings.ts";

const FORMAT = 1;

export interface ManifestOptions<Artifact> {
  /** In milliseconds since the epoch. It is given, not read from a clock, so that a manifest can be made again. */
  readonly promotedAt: number;
  readonly thresholds?: GateThresholds;
  /** Plain JSON from which a deployment can rebuild the policy, such as a policy file's contents. */
  readonly artifact?: Artifact;
}

/** What a deployment pins: which policy, and on what evidence. Plain JSON. */
export interface PolicyManifest<Artifact = unknown> {
  readonly format: typeof FORMAT;
  readonly policy: PolicyIdentity & { readonly trainedUntil?: number };
  readonly promotedAt: number;
  /** The gate's, on `evidence` at `thresholds`. */
  readonly verdict: Verdict;
  readonly thresholds: Required<GateThresholds>;
  readonly evidence: Omit<EvaluationReport<unknown>, "policy" | "rewardCoverage">;
  readonly artifact?: Artifact;
}

/** Stores nothing and reads no clock: the same inputs give the same bytes from `JSON.stringify`. */
export function policyManifest<Artifact = undefined>(
  { id, version, trainedUntil }: Pick<Policy, "id" | "version" | "trainedUntil">,
  report: EvaluationReport<unknown>,
  options: ManifestOptions<Artifact>,
): PolicyManifest<Artifact> {
  requireOption(Number.isFinite(options?.promotedAt), "promotedAt", "a time such as Date.now()", options?.promotedAt);
  const { promotedAt, thresholds, artifact, ...unknown } = options;
  refuseUnknownOptions("policyManifest", unknown);
  const verdict = promotionGate(report, thresholds);
  const { policy, rewardCoverage: _, ...evidence } = report;
  if (policy.id !== id || policy.version !== version) {
    throw new InvalidInputError(
      `The report is about ${show(policy)}, and is no evidence for ${show({ id, version })}. Evaluate that policy.`,
    );
  }
  return present({
    format: FORMAT,
    policy: present({ id, version, trainedUntil }),
    promotedAt,
    verdict,
    thresholds: thresholdsOf(thresholds),
    evidence: structuredClone(evidence),
    artifact,
  });
}

/** Checks that a stored value is a manifest in a format that this release reads. */
export function readManifest<Artifact = unknown>(value: unknown): PolicyManifest<Artifact> {
  const { format, policy, verdict, evidence } = (value ?? {}) as Partial<PolicyManifest>;
  if (typeof format === "number" && format > FORMAT) {
    throw new InvalidInputError(`This manifest has format ${format}, and this release reads ${FORMAT}. Upgrade Loom.`);
  }
  if (format !== FORMAT || typeof policy?.id !== "string" || !verdict || !evidence) {
    throw new InvalidInputError(`${show(value)} is not a policy manifest. Make one with policyManifest.`);
  }
  return value as PolicyManifest<Artifact>;
}
