/** The rows of `loom learn export`, which `--log` reads back with no flags. */

import { type Context, InvalidInputError, type Step, show, type Trajectory } from "../../learning/index.ts";
import { actionAsJson, labelOf } from "./cells.ts";

export const FORMAT_COLUMN = "loomFormat";
const FORMAT_VERSION = 1;

/** Every row has every key, null where unknown, so that a reader that samples a few rows finds them all. */
export interface ExportRow {
  readonly [FORMAT_COLUMN]: number;
  readonly executionId: string;
  readonly decision: string;
  readonly decisionId: string;
  readonly at: number | null;
  readonly unit: string | null;
  readonly context: Context | null;
  readonly actions: readonly unknown[];
  /** JSON text for an action that is not a string, so that the column has one type. */
  readonly action: string;
  readonly propensity: number | null;
  readonly probabilities: readonly number[] | null;
  readonly reward: number | null;
  readonly policyId: string | null;
  readonly policyVersion: string | null;
}

export function exportRow({ executionId, unit }: Trajectory<unknown>, step: Step<unknown>): ExportRow {
  return {
    [FORMAT_COLUMN]: FORMAT_VERSION,
    executionId,
    decision: step.name ?? step.decisionId,
    decisionId: step.decisionId,
    at: step.at ?? null,
    unit: unit ?? null,
    context: step.context ?? null,
    actions: step.actions.map(actionAsJson),
    action: labelOf(actionAsJson(step.action)),
    propensity: step.propensity ?? null,
    probabilities: step.probabilities ?? null,
    reward: step.reward ?? null,
    policyId: step.policy?.id ?? null,
    policyVersion: step.policy?.version ?? null,
  };
}

export function checkExportFormat(version: unknown): void {
  if (Number(version) === FORMAT_VERSION) return;
  throw new InvalidInputError(
    `it is in export format ${show(version)}, and this release reads format ${FORMAT_VERSION}. Upgrade loom-runtime.`,
  );
}
