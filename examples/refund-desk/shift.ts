/** Works through simulated tickets beside a simulated manager, and scores the result. */

import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Flow, Loom } from "loom-runtime";
import { approve, deny, type PendingApproval, pendingApprovals, type RunResult } from "loom-runtime/run";
import type { Desk } from "./desk.ts";
import { MANAGER } from "./governor.ts";
import { dueResolution, type Ticket } from "./tickets.ts";

export interface Tally {
  tickets: number;
  resolved: number;
  turns: number;
  modelCalls: number;
}

const AT_ONCE = 32;

export async function workShift(
  loom: Loom,
  desk: Desk,
  flow: Flow<Ticket, RunResult>,
  tickets: readonly Ticket[],
): Promise<Tally> {
  const tally = { tickets: tickets.length, resolved: 0, turns: 0, modelCalls: 0 };
  const queue = tickets.values();
  const clerk = async (): Promise<void> => {
    for (const ticket of queue) {
      const { id } = await loom.start(flow, ticket, { principal: { id: "desk", tenant: MANAGER.tenant } });
      const { turns, usage } = await loom.result<RunResult>(id);
      const success = isDeepStrictEqual(desk.cases.get(id)?.resolution, dueResolution(ticket));
      await loom.recordOutcome(id, { key: "resolved", success });
      tally.resolved += Number(success);
      tally.turns += turns;
      tally.modelCalls += usage.modelCalls;
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, clerk));
  return tally;
}

/** Hands each approval to `answer` once, until `work` is done. */
export async function attend<Result>(
  loom: Loom,
  work: Promise<Result>,
  answer: (approval: PendingApproval) => unknown,
): Promise<Result> {
  const seen = new Set<string>();
  for (;;) {
    const done = await Promise.race([work.then((result: Result) => ({ result })), sleep(20)]);
    if (done) return done.result;
    const fresh = (await pendingApprovals(loom, { principal: MANAGER })).filter((a) => !seen.has(a.selectionId));
    for (const { selectionId } of fresh) seen.add(selectionId);
    await Promise.all(fresh.map(answer));
  }
}

/** Approves a refund that is due, and denies any other. */
export function asManager(loom: Loom, desk: Desk, approval: PendingApproval): Promise<unknown> {
  const state = desk.cases.get(approval.executionId);
  const due = state && isDeepStrictEqual(approval.arguments, { cents: dueResolution(state.ticket).refundedCents });
  if (due) return approve(loom, approval, { principal: MANAGER });
  return deny(loom, approval, { principal: MANAGER, reason: "The shop's rules call for no such refund." });
}
