/** The simulated viewers and batches that every ingestion case uses. */

import type { SignalBatch, View, Viewer } from "loom-runtime/ui";

export const NODES = ["revenue", "orders", "latency"];
export const OUTCOMES = ["task-approved"];
export const pseudonymKey = "a key that only the benchmark uses";

export function viewerOf(n: number | string): Viewer {
  return { id: `viewer-${n}`, tenant: "acme" };
}

/** Eight signals, of every kind. */
export function batchOf(view: View, n: number): SignalBatch {
  return {
    v: 1,
    batchId: `k3x9q2-${n}`,
    view,
    signals: [
      ...NODES.map((node) => ({ kind: "exposure", node }) as const),
      { kind: "engagement", node: "revenue", action: "click", count: 2 },
      { kind: "engagement", node: "orders", action: "expand", count: 1 },
      { kind: "engagement", node: "latency", action: "dwell", bucket: 2 },
      { kind: "feedback", rating: 4 },
      { kind: "outcome", name: "task-approved", success: n % 2 === 0 },
    ],
  };
}
