/** A policy as data. These shapes are a stored format. */

import type { Json, Policy } from "../learning/index.ts";

export const POLICY_FORMAT = 1;

export type Model = { readonly kind: "uniform" } | { readonly kind: "fixed"; readonly action: Json };

export interface PolicyFile {
  readonly loomPolicy: typeof POLICY_FORMAT;
  readonly id: string;
  readonly version: string;
  readonly model: Model;
}

/** A policy that can be written to a file or pinned, because data describes all of it. */
export interface PortablePolicy<A = string> extends Policy<A> {
  toJSON(): PolicyFile;
}

export function portable<A>(file: Omit<PolicyFile, "loomPolicy">, select: Policy<A>["select"]): PortablePolicy<A> {
  const toJSON = (): PolicyFile => structuredClone({ loomPolicy: POLICY_FORMAT, ...file });
  return Object.freeze({ id: file.id, version: file.version, select, toJSON });
}
