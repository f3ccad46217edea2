/** The closed list of what the page may have evaluated. No spec names a file or a module. */

import { InvalidInputError, type Json, type Loom } from "../index.ts";
import { formatCount, type Policy, readManifest, show, type TrajectorySource } from "../learning/index.ts";
import { type Algorithm, fixed, loadPolicy, pinnedPolicy, trainPolicy, uniform } from "../policies/index.ts";
import type { CandidateName } from "./protocol.ts";
import type { Scan } from "./scan.ts";
import { ALGORITHM_NAMES, actionText } from "./wording.ts";

export interface Candidate extends CandidateName {
  readonly policy: Policy<unknown>;
  readonly note?: string;
}

interface Sources {
  readonly scan: Scan;
  readonly loom: Loom;
  readonly log: TrajectorySource<unknown>;
  readonly pin: string;
  /** Where the pin's history ends. */
  readonly revision: number;
  readonly given: readonly Policy<unknown>[];
}

export function nameOfGiven({ id, version }: Policy<unknown>): CandidateName {
  return { spec: `given:${id}@${version}`, label: `${id} ${version.slice(0, 8)}` };
}

export async function candidateOf(spec: string, sources: Sources): Promise<Candidate> {
  const [, kind, rest = ""] = /^(\w+):(.+)$/s.exec(spec) ?? [];
  if (spec === "uniform") return { spec, label: "Uniform", policy: uniform() };
  if (kind === "train" && Object.hasOwn(ALGORITHM_NAMES, rest)) return train(spec, rest as Algorithm, sources);
  const action = kind === "always" ? actionOf(rest) : undefined;
  if (action !== undefined) return { spec, label: `Always ${actionText(action)}`, policy: fixed(action) };
  const manifest = kind === "pin" ? await manifestAt(Number(rest), sources) : undefined;
  if (manifest) return { spec, label: `Revision ${rest}`, policy: policyIn(manifest) };
  const given = sources.given.find((policy) => nameOfGiven(policy).spec === spec);
  if (given) return { ...nameOfGiven(given), policy: given };
  throw new InvalidInputError(
    `This studio has no candidate ${show(spec)}. To evaluate a policy of your own, launch it with --policy.`,
  );
}

async function manifestAt(wanted: number, { loom, pin, revision }: Sources): Promise<object | undefined> {
  if (!(wanted >= 1 && wanted <= revision)) return undefined;
  const since = await loom.pins(pin, { last: revision - wanted + 1 });
  return since.find((entry) => entry.revision === wanted)?.manifest;
}

function actionOf(json: string): Json | undefined {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

async function train(spec: string, algorithm: Algorithm, { scan, log, pin }: Sources): Promise<Candidate> {
  const label = ALGORITHM_NAMES[algorithm];
  await scan.begin(`Training ${label}`, 2);
  const training = await trainPolicy(log, { id: `${pin}-${algorithm}`, algorithm, signal: scan.signal });
  const { policy, trained, heldOutBy, features, ignoredFields } = training;
  const rest = heldOutBy === "unit" ? "those of other units" : "later ones";
  const ignored = ignoredFields.length > 0 ? ` It ignores ${show(ignoredFields)}.` : "";
  const note = `Trained on ${formatCount(trained)} rewarded steps, and judged only on ${rest}. Features: ${features}.${ignored}`;
  return { spec, label, policy, note };
}

export function policyIn(manifest: object): Policy<unknown> {
  return loadPolicy(readManifest(manifest).artifact);
}

export function isPortable(policy: Policy<unknown>): boolean {
  return "toJSON" in policy;
}

/** The policy as a flow would serve it, exploration floor included. `manifest` is its pin, if it has one. */
export async function asServed(
  policy: Policy<unknown>,
  { manifest, floor }: { manifest?: object; floor?: number },
): Promise<Policy<unknown>> {
  const { select } = await pinnedPolicy({ pinned: async () => manifest }, policy.id, { fallback: policy, floor });
  const { id, version, trainedUntil } = policy;
  return { id, version, trainedUntil, trainedOn: policy.trainedOn?.bind(policy), select };
}
