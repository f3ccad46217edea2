import { hash } from "node:crypto";
import { sortedJson } from "../actions.ts";
import { type PolicyFile, type PortablePolicy, portable } from "../policy-file.ts";
import { recognizer } from "../training/training-rows.ts";
import { createEncoder } from "./encoder.ts";
import { type LinearModel, linearSelect } from "./model.ts";

export type Trained = Pick<PolicyFile, "id" | "trainedUntil" | "trainingRows"> & { readonly model: LinearModel };

/** Its version is a hash of its content, so one version can never mean two behaviours. */
export function trainedPolicy<A>(trained: Trained): PortablePolicy<A> {
  const { id, trainedUntil, model, trainingRows } = trained;
  const version = hash("sha256", sortedJson({ id, trainedUntil, model, trainingRows })).slice(0, 16);
  return portable(
    { id, version, ...(trainingRows ? { model, trainingRows } : { trainedUntil, model }) },
    {
      select: linearSelect(model),
      trainedOn: trainingRows && (() => recognizer(id, trainingRows, createEncoder(model.fields))),
    },
  );
}
