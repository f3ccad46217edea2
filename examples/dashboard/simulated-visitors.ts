import { randomUUID } from "node:crypto";
import { type SignalBatch, SignalCollector } from "loom-runtime/browser";
import type { Experiment } from "loom-runtime/ui";
import type { Layout } from "./layouts.ts";

const NODES = ["p99", "errors", "latency"];
/** Made up, so that there is something for the report to find. */
const LIKING: Record<Layout, number> = { flat: 0.4, tabs: 0.65 };

async function visit(layout: Experiment<Layout>): Promise<void> {
  const viewer = { id: randomUUID(), tenant: "demo" };
  const { variant, view } = await layout.assign(viewer, { nodes: NODES });
  const send = (batch: SignalBatch): Promise<Response> =>
    layout.handle(new Request("http://localhost/signals", { method: "POST", body: JSON.stringify(batch) }), viewer);
  const collector = new SignalCollector({ view, send });
  const likes = (): boolean => Math.random() < LIKING[variant];
  for (const node of NODES) collector[likes() ? "click" : "exposure"](node);
  collector.feedback(likes() ? 5 : 2);
  collector.outcome("task-approved", likes());
  await collector.close();
}

export async function simulateVisitors(layout: Experiment<Layout>, count: number): Promise<void> {
  await Promise.all(Array.from({ length: count }, () => visit(layout)));
}
