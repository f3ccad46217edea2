import { expect, onTestFinished } from "vitest";
import { createLoom, defineFlow, executionAccessPolicy } from "../index.ts";
import { writeArguments } from "./desk.fixture.ts";
import { governedRun, pendingApprovals, rule } from "./index.ts";

const everyone = () => true;
export const OPEN = executionAccessPolicy({ rules: { read: everyone, signal: everyone } });

export async function open(options) {
  const loom = await createLoom({ store: ":memory:", access: OPEN, ...options });
  onTestFinished(() => loom.close({ graceMs: 0 }));
  return loom;
}

/** Starts one governed run, as the execution "run". */
export async function start(options, loomOptions = {}, startOptions = {}) {
  const flow = defineFlow("desk", (ctx) => governedRun(ctx, { arguments: writeArguments, ...options }));
  const loom = await open({ flows: [flow], ...loomOptions });
  await loom.start(flow, undefined, { id: "run", ...startOptions });
  return { loom, flow, result: () => loom.result("run") };
}

/** Selects these actions in turn, then closes. */
export const script = (...names) => rule(({ history }) => names[history.length] ?? "close");

export async function nextApproval(loom, filter) {
  await expect.poll(() => pendingApprovals(loom, filter)).not.toEqual([]);
  return (await pendingApprovals(loom, filter))[0];
}

export async function decisions(loom, executionId = "run") {
  const found = [];
  for await (const event of loom.events({ executionId, types: ["decision.recorded"] })) found.push(event);
  return found;
}

export const outcomes = ({ history }) => history.map(({ outcome }) => outcome);
