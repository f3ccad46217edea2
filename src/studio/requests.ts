/** What the page may ask. Ranges that the library checks itself are left to it. */

import { z } from "zod";
import { EXECUTION_STATUSES, InvalidInputError } from "../index.ts";

const MAX_CANDIDATES = 8;

const name = z.string().min(1);

const rewards = {
  outcome: name.optional(),
  missingReward: z.number().optional(),
  discount: z.number().optional(),
  /** Decisions younger than this are left out. */
  minAgeHours: z.number().min(0).optional(),
  rewardRange: z.tuple([z.number(), z.number()]).optional(),
};

export const SummaryRequest = z.strictObject({ ...rewards, decision: name.optional(), fresh: z.boolean().optional() });
export type SummaryRequest = z.infer<typeof SummaryRequest>;

export const EvaluationRequest = z.strictObject({
  ...rewards,
  decision: name,
  pin: name.optional(),
  against: z.enum(["pin", "log"]).optional(),
  candidates: z
    .array(name)
    .min(1, "Pick a candidate")
    .max(MAX_CANDIDATES, `Pick at most ${MAX_CANDIDATES} candidates at once`),
  minLift: z.number().optional(),
  floor: z.number().optional(),
  minSteps: z.number().optional(),
});
export type EvaluationRequest = z.infer<typeof EvaluationRequest>;

export const CandidateRequest = z.strictObject({ evaluation: name, candidate: name });
export type CandidateRequest = z.infer<typeof CandidateRequest>;

export const RollbackRequest = z.strictObject({ name, revision: z.int() });

export const ExperimentRequest = z.strictObject({ name });

export const ListRequest = z.strictObject({
  flow: name.optional(),
  status: z.enum(EXECUTION_STATUSES).optional(),
  parentId: name.optional(),
  after: name.optional(),
});
export type ListRequest = z.infer<typeof ListRequest>;

export const DetailRequest = z.strictObject({
  id: name,
  show: z.enum(["decisions", "outcomes", "errors"]).optional(),
  from: z.coerce.number().int().min(0).default(0),
});
export type DetailRequest = z.infer<typeof DetailRequest>;

export const VALUE_FIELDS = ["input", "override", "context", "value", "payload", "result", "error"] as const;
export const ValueRequest = z.strictObject({
  id: name,
  seq: z.coerce.number().int().min(1),
  name: z.enum(VALUE_FIELDS),
});
export type ValueRequest = z.infer<typeof ValueRequest>;

export const RunRequest = z.strictObject({ id: name });

const approval = { executionId: name, selectionId: name };
export const ApproveRequest = z.strictObject({ ...approval, arguments: z.json().optional() });
export const DenyRequest = z.strictObject({ ...approval, reason: z.string() });

export function parse<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const { success, data, error } = schema.safeParse(input);
  if (success) return data;
  const problems = error.issues.map(({ path, message }) => `${path.join(".") || "The request"}: ${message}.`);
  throw new InvalidInputError(problems.join(" "));
}
