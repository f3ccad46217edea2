import { hash } from "node:crypto";
import { type Policy, sortedJson } from "../../learning/index.ts";
import { type PolicyFile, type PortablePolicy, portable } from "../policy-file.ts";
import { recognizer } from "../training/training-rows.ts";
import { isTrainingUnit } from "../training/training-units.ts";
import { createEncoder } from "./encoder.ts";
import { type LinearModel, linearSelect } from "./model.ts";

export type Trained = Omit<PolicyFile, "loomPolicy" | "version" | "model"> & { readonly model: LinearModel };

/** Its version is a hash of its content, so one version can never mean two behaviours. */
export function trainedPolicy<A>(trained: Trained): PortablePolicy<A> {
  const { id, trainedUntil, model, trainingRows, trainingUnits } = trained;
  const version = hash("sha256", sortedJson({ id, trainedUntil, model, trainingRows, trainingUnits })).slice(0, 16);
  const content = trainingRows
    ? { model, trainingRows }
    : trainingUnits
      ? { trainingUnits, model }
      : { trainedUntil, model };
  return portable({ id, version, ...content }, { select: linearSelect(model), trainedOn: trainedOn(trained) });
}

function trainedOn({ id, model, trainingRows, trainingUnits }: Trained): Policy["trainedOn"] {
  if (trainingRows) return () => recognizer(id, trainingRows, createEncoder(model.fields));
  if (trainingUnits === undefined) return undefined;
  // A step without a unit cannot be shown to be of another one.
  return () => (_step, unit) => unit === undefined || isTrainingUnit(unit, trainingUnits);
}
