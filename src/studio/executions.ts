import type { Loom, LoomEvent } from "../index.ts";
import { messageOf } from "../learning/index.ts";
import { isRunRecord, pendingApprovals } from "../run/index.ts";
import { approvalOf, governedRunOf } from "./governed-run.ts";
import type { ExecutionDetail, ExecutionPage } from "./protocol.ts";
import type { DetailRequest, ListRequest } from "./requests.ts";
import { entryOf, SHOWN_TYPES } from "./timeline.ts";

const LIST_PAGE = 50;
const TIMELINE_PAGE = 100;

export async function executionPage(loom: Loom, filter: ListRequest): Promise<ExecutionPage> {
  const found = await loom.list({ ...filter, limit: LIST_PAGE + 1 });
  return { executions: found.slice(0, LIST_PAGE), more: found.length > LIST_PAGE };
}

export async function executionDetail(loom: Loom, { id, show, from }: DetailRequest): Promise<ExecutionDetail> {
  const execution = await loom.status(id);
  let events: LoomEvent[] = [];
  for await (const page of loom.events({ executionId: id }).pages()) events = events.concat(page);
  // A run record is shown as turns, so the timeline leaves it out.
  const shown = events.filter((event) => (show ? SHOWN_TYPES[show].includes(event.type) : !isRunRecord(event)));
  return {
    execution,
    entries: shown.slice(from, from + TIMELINE_PAGE).map(entryOf),
    total: shown.length,
    from,
    pageSize: TIMELINE_PAGE,
    ...(events.some(isRunRecord) ? await governance(loom, id) : { approvals: [] }),
  };
}

async function governance(loom: Loom, id: string): Promise<Pick<ExecutionDetail, "run" | "runError" | "approvals">> {
  try {
    const approvals = await pendingApprovals(loom, { executionId: id });
    return { run: await governedRunOf(loom, id), approvals: approvals.map(approvalOf) };
  } catch (error) {
    return { runError: messageOf(error), approvals: [] };
  }
}
