import { type Json, messageOf, show } from "../learning/index.ts";
import { fixed, uniform } from "./baselines.ts";
import { dimensionOf } from "./linear/encoder.ts";
import { ALGORITHMS, type Estimate, type LinearModel } from "./linear/model.ts";
import { triangle } from "./linear/symmetric.ts";
import { trainedPolicy } from "./linear/trained-policy.ts";
import { checkShare, identityOf } from "./options.ts";
import { POLICY_FORMAT, type PolicyFile, PolicyFileError, type PortablePolicy } from "./policy-file.ts";
import type { TrainingRows } from "./training/training-rows.ts";

/** The policy that a parsed policy file describes. `source` names it in errors. */
export function loadPolicy<A = string>(content: unknown, source: string = "This value"): PortablePolicy<A> {
  const format = (content as Partial<PolicyFile> | undefined)?.loomPolicy as unknown;
  if (typeof format === "number" && format > POLICY_FORMAT) {
    throw new PolicyFileError(`${source} has format ${format}, and this release reads ${POLICY_FORMAT}. Upgrade Loom.`);
  }
  if (format !== POLICY_FORMAT) {
    throw new PolicyFileError(`${source} is not a Loom policy file. Make one with loom learn train or trainPolicy.`);
  }
  try {
    return build(structuredClone(content) as PolicyFile) as PortablePolicy<A>;
  } catch (cause) {
    throw new PolicyFileError(`${source} is damaged. ${messageOf(cause)} Restore it, or train again.`, { cause });
  }
}

function build(file: PolicyFile): PortablePolicy<unknown> {
  const { model, trainedUntil, trainingRows, trainingUnits } = file;
  need("version", file.version, typeof file.version === "string");
  const { id, version } = identityOf("A policy file", { id: file.id, version: file.version });
  if (model?.kind === "uniform") return uniform({ id, version });
  if (model?.kind === "fixed") return fixed<Json>(model.action, { id, version });

  checkModel(model);
  need("trainedUntil", trainedUntil, trainedUntil === undefined || (Number.isFinite(trainedUntil) && !trainingRows));
  if (trainingRows !== undefined) checkTrainingRows(trainingRows);
  if (trainingUnits !== undefined) checkShare("Its trainingUnits", trainingUnits);
  const policy = trainedPolicy({ id, trainedUntil, model, trainingRows, trainingUnits });
  if (policy.version !== version) throw new PolicyFileError(`It has been changed since it became version ${version}.`);
  return policy;
}

function checkModel(model: LinearModel): void {
  need("model.kind", model?.kind, ALGORITHMS.includes(model?.kind));
  const { alpha, epsilon, fields, actions, unseen } = model;
  need("model.alpha", alpha, Number.isFinite(alpha) && alpha >= 0);
  need("model.epsilon", epsilon, Number.isFinite(epsilon) && epsilon >= 0 && epsilon <= 1);
  need("model.fields", fields, Array.isArray(fields));
  for (const [i, field] of fields.entries()) {
    const { path, scale, values = [] } = field ?? {};
    const scales =
      scale === undefined || (finite([scale?.mean, scale?.deviation, scale?.min, scale?.max]) && scale.deviation > 0);
    const lists = Array.isArray(values) && values.every((value) => typeof value === "string");
    need(`model.fields[${i}]`, field, typeof path === "string" && scales && lists);
  }

  const size = dimensionOf(fields);
  const checkEstimate = (path: string, estimate: Estimate): void => {
    const { weights, covariance } = estimate ?? {};
    need(`${path}.weights`, weights, finite(weights) && weights.length === size);
    need(`${path}.covariance`, covariance, finite(covariance) && [size, triangle(size)].includes(covariance.length));
  };
  need("model.actions", actions, Array.isArray(actions));
  for (const [i, estimate] of actions.entries()) {
    need(`model.actions[${i}].action`, estimate?.action, typeof estimate?.action === "string");
    checkEstimate(`model.actions[${i}]`, estimate);
  }
  checkEstimate("model.unseen", unseen);
}

function checkTrainingRows(training: TrainingRows): void {
  const { rows, runs, log } = training ?? {};
  const packed = (text: unknown): boolean =>
    typeof text === "string" &&
    Buffer.from(text, "base64").toString("base64") === text &&
    Buffer.byteLength(text, "base64") % 4 === 0;
  need("trainingRows", training, packed(rows) && rows !== "" && packed(runs) && finite([log?.rows, log?.sum]));
}

function finite(values: unknown): boolean {
  return Array.isArray(values) && values.every(Number.isFinite);
}

function need(path: string, value: unknown, valid: boolean): void {
  if (!valid) throw new PolicyFileError(`Its ${path} cannot be ${show(value)}.`);
}
