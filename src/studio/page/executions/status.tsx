import type { VNode } from "preact";
import type { ExecutionStatus } from "../../../index.ts";
import { Badge, type Tone } from "../parts/badge.tsx";

export const STATUS_TONES: Record<ExecutionStatus, Tone> = {
  queued: "plain",
  running: "info",
  waiting: "warn",
  halted: "bad",
  completed: "good",
  failed: "bad",
  cancelled: "plain",
};

export function Status({ of }: { of: ExecutionStatus }): VNode {
  return <Badge tone={STATUS_TONES[of]}>{of}</Badge>;
}
