/** An app that stores one of everything. `leave` stops halfway, and `pickUp` reports what a later release finds. */

import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "devalue";
import { createLoom, defineFlow, type Loom } from "loom-runtime";
import { pinnedPolicy, promotePolicy, trainPolicy, uniform } from "loom-runtime/policies";
import { approve, defineGovernor, governedRun, pendingApprovals, readRunRecord, rule } from "loom-runtime/run";
import { experiment } from "loom-runtime/ui";
import { z } from "zod";

const principal = { id: "user-1", tenant: "acme" };
const models = ["small", "large"];

const child = defineFlow("child", (_, n: number) => n + 1);

const everything = defineFlow("everything", async (ctx, effect: string) => {
  const policy = { id: "coin", version: "1", probabilities: [0.5, 0.5] };
  const before = {
    pinned: await ctx.pinned("settings"),
    choice: await ctx.decide("route", () => "a", { alternatives: ["a", "b"], context: { effect }, policy }),
    value: await ctx.step("rich", () => new Map([[1n, [new Date(5), new Uint8Array([7]), "\0\ud83d"]]])),
    code: await ctx
      .step("broken", () => Promise.reject(Object.assign(new Error("no"), { code: "E_NO", stack: "" })))
      .catch((error) => error.code),
    bytes: (await ctx.step("bytes", () => Buffer.from("hi"))).toString("hex"),
    slept: await ctx.sleep("nap", 1),
    child: await ctx.child(child, 1),
    chance: [ctx.random(), ctx.uuid(), ctx.now()],
  };
  ctx.outcome({ decisionId: "route", key: "csat", score: 0.5 });
  const { payload } = await ctx.waitFor("go");
  return { ...before, payload, key: await ctx.step("last", ({ idempotencyKey }) => idempotencyKey) };
});

const odds = defineFlow("odds", async (ctx) => {
  const policy = await pinnedPolicy(ctx, "router", { fallback: uniform() });
  return [policy.version, ...["billing", "outage"].map((topic) => policy.select({ topic }, models).probabilities)];
});

function deskFlow() {
  let refunded = 0;
  const refund = { name: "refund", description: "Pay it back.", schema: z.object({ cents: z.int() }) };
  const governor = defineGovernor({
    frontier: () => ({
      id: "order",
      revision: refunded,
      complete: refunded > 0,
      actions: [{ ...refund, status: "ApprovalRequired" }],
    }),
    mayApprove: () => true,
    execute: (proposal) => (refunded += proposal.arguments.cents),
  });
  const options = { governor, selector: rule(() => "refund"), arguments: () => ({ cents: 2500 }) };
  return defineFlow("desk", async (ctx) => {
    const { reason } = await governedRun(ctx, options);
    return { reason, refunded };
  });
}

function layoutOf(loom: Loom) {
  const pseudonymKey = "a key that only this test uses, and so no secret";
  return experiment(loom, { name: "layout", variants: ["flat", "tabs"], outcomes: ["done"], pseudonymKey });
}

function post(view: unknown, batchId: string, signals: object[]): Request {
  return new Request("http://localhost/", { method: "POST", body: JSON.stringify({ v: 1, batchId, view, signals }) });
}

const firstSignals = [
  { kind: "exposure", node: "chart" },
  { kind: "engagement", node: "chart", action: "click", count: 2 },
  { kind: "feedback", rating: 4 },
];

/** Simulated tickets, on which the large model solves just the outages. */
function tickets() {
  return Array.from({ length: 4000 }, (_, n) => {
    const [topic, action] = [n % 2 ? "outage" : "billing", models[(n >> 1) % 2]];
    const reward = Number((action === "large") === (topic === "outage"));
    const step = { decisionId: "route", at: n, context: { topic }, actions: models, action, propensity: 0.5, reward };
    return { executionId: String(n), steps: [step] };
  });
}

export async function leave(store: string): Promise<void> {
  const desk = deskFlow();
  const loom = await createLoom({ store, flows: [everything, child, desk] });
  for (const n of [1, 2]) await loom.pin("settings", { n }, { by: "release" });
  await loom.rollback("settings");
  const { policy } = await trainPolicy(tickets(), { id: "router" });
  await promotePolicy(loom, "router", policy, { log: tickets() });
  await loom.start(everything, "none", { id: "parked", principal });
  await loom.start(desk, undefined, { id: "desk" });
  const layout = layoutOf(loom);
  const { view } = await layout.assign(principal, { nodes: ["chart"] });
  await layout.handle(post(view, "first", firstSignals), principal);
  await sleep(500);
  await loom.close();

  const sender = await createLoom({ store, worker: false });
  await sender.signal("parked", "go", "unread");
  await sender.close();
}

export async function pickUp(store: string) {
  const loom = await createLoom({ store, flows: [everything, child, deskFlow(), odds] });
  const parked = stringify(await loom.result("parked"));
  const owned = (await loom.list({ principal })).map(({ id }) => id);
  const pins = (await loom.pins("settings")).map(({ action, manifest, by }) => [action, manifest, by]);

  const [approval] = await pendingApprovals(loom);
  await approve(loom, approval);
  const desk = [approval.arguments, await loom.result("desk"), (await readRunRecord(loom, "desk")).selections()];

  const layout = layoutOf(loom);
  const { variant, view } = await layout.assign(principal, { nodes: ["chart"] });
  await layout.handle(post(view, "first", firstSignals), principal);
  await layout.handle(post(view, "second", [{ kind: "outcome", name: "done", success: true }]), principal);
  const votes = await layout.summary(principal);
  const scores = (await layout.settle({ olderThan: 0 })).recorded.map(({ score }) => score);

  const found = {
    parked,
    owned,
    pins,
    desk,
    layout: { variant, votes, scores },
    odds: await loom.run(odds, undefined),
  };
  await loom.close();
  return JSON.parse(JSON.stringify(found));
}
