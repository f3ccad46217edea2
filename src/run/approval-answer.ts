/** The signal that carries an approver's answer to a run. */

import { z } from "zod";
import { RUN_LIMITS } from "./limits.ts";

export const approvalAnswer = z.discriminatedUnion("type", [
  z.object({ type: z.literal("approve"), answerId: z.string(), input: z.unknown().optional() }),
  z.object({ type: z.literal("deny"), answerId: z.string(), reason: z.string().max(RUN_LIMITS.reasonLength) }),
]);

export type ApprovalAnswer = z.infer<typeof approvalAnswer>;

export function approvalSignal(selectionId: string): string {
  return `approval:${selectionId}`;
}
