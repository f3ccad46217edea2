/** The simulated viewers and batches that every ingestion case uses. */

import type { SignalBatch, View, Viewer } from "loom-runtime/ui";

export const NODES = ["revenue", "orders", "latency"];
export const OUTCOMES = ["task-approved"];
export const pseudonymKey = "a key that only the benchmark uses";

export function viewerOf(n: number | string): Viewer {
  return { id: `viewer-${n}`, tenant: "acme" };
}

/** Eight signals, of every kind. The rating changes with each visit, so that the ledger can leave no batch out as a repeat. */
export function batchOf(view: View, n: number, visit: number = 0): SignalBatch {
  return {
    v: 1,
    batchId: `k3x9q2-${n}`,
    view,
    signals: [
      ...NODES.map((node) => ({ kind: "exposure", node }) as const),
      { kind: "engagement", node: "revenue", action: "click", count: 2 },
      { kind: "engagement", node: "orders", action: "expand", count: 1 },
      { kind: "engagement", node: "latency", action: "dwell", bucket: 2 },
      { kind: "feedback", rating: visit % 2 === 0 ? 4 : 5 },
      { kind: "outcome", name: "task-approved", success: n % 2 === 0 },
    ],
  };
}
