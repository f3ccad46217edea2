/** A policy as data. These shapes are a stored format. */

import { type Json, LoomError, type Policy } from "../learning/index.ts";
import type { LinearModel } from "./linear/model.ts";
import type { TrainingRows } from "./training/training-rows.ts";

export const POLICY_FORMAT = 1;

export interface PolicyFile {
  readonly loomPolicy: typeof POLICY_FORMAT;
  readonly id: string;
  /** For a trained policy, a hash of all the rest. */
  readonly version: string;
  readonly trainedUntil?: number;
  readonly model: { readonly kind: "uniform" } | { readonly kind: "fixed"; readonly action: Json } | LinearModel;
  /** In place of `trainedUntil`, when the log had no times. */
  readonly trainingRows?: TrainingRows;
  /** In place of either, when units kept their actions: the share of all units that training takes. */
  readonly trainingUnits?: number;
}

/** A policy that can be written to a file or pinned, because data describes all of it. */
export interface PortablePolicy<A = string> extends Policy<A> {
  toJSON(): PolicyFile;
}

/** A policy file cannot be read or written, is malformed, or comes from a newer release. */
export class PolicyFileError extends LoomError {
  static {
    LoomError.identify(PolicyFileError, "PolicyFileError");
  }

  constructor(message: string, options?: ErrorOptions) {
    super("POLICY_FILE", message, options);
  }
}

/** Takes `file` as its own. */
export function portable<A>(
  file: Omit<PolicyFile, "loomPolicy">,
  behaviour: Pick<Policy<A>, "select" | "trainedOn">,
): PortablePolicy<A> {
  const { id, version, trainedUntil } = file;
  const toJSON = (): PolicyFile => structuredClone({ loomPolicy: POLICY_FORMAT, ...file });
  const policy = { id, version, trainedUntil, ...behaviour };
  // Not enumerable, so that `{ ...policy, select }`, which the file no longer describes, does not pass for portable.
  return Object.freeze(Object.defineProperty(policy, "toJSON", { value: toJSON })) as PortablePolicy<A>;
}

export function fileOf(policy: Pick<Policy, "id" | "version">): PolicyFile {
  const file = (policy as Partial<PortablePolicy>)?.toJSON?.();
  if (file?.loomPolicy === POLICY_FORMAT) return file;
  throw new PolicyFileError(
    `Policy "${policy?.id}" is code, and only data can be saved or pinned. Use a policy from trainPolicy, fixed or uniform, or deploy this one.`,
  );
}
