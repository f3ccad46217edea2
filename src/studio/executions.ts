import { InvalidInputError, type Loom, type LoomEvent } from "../index.ts";
import { isRunRecord } from "../run/index.ts";
import type { ExecutionDetail, ExecutionPage } from "./protocol.ts";
import type { DetailRequest, ListRequest, ValueRequest } from "./requests.ts";
import { entryOf, SHOWN_TYPES } from "./timeline.ts";
import { valueText } from "./value-text.ts";

const LIST_PAGE = 50;
const TIMELINE_PAGE = 100;

export async function executionPage(loom: Loom, filter: ListRequest): Promise<ExecutionPage> {
  const found = await loom.list({ ...filter, limit: LIST_PAGE + 1 });
  return { executions: found.slice(0, LIST_PAGE), more: found.length > LIST_PAGE };
}

/** The `seq` of an execution's last event. */
export async function tipOf({ store }: Loom, id: string): Promise<number> {
  return (await store.read(`execution/${id}`, { limit: 0 })).tip;
}

/** Reads one page of events and no more, since an open timeline asks again every two seconds. */
export async function executionDetail(loom: Loom, { id, show, from }: DetailRequest): Promise<ExecutionDetail> {
  const execution = await loom.status(id);
  const window = { executionId: id, types: show && SHOWN_TYPES[show], after: from, limit: TIMELINE_PAGE + 1 };
  const found: LoomEvent[] = [];
  for await (const page of loom.events(window).pages()) found.push(...page);
  const events = found.slice(0, TIMELINE_PAGE);
  const [total, children] = await Promise.all([tipOf(loom, id), loom.list({ parentId: id, limit: 1 })]);
  return {
    execution,
    // A run record is shown as turns, so the timeline leaves it out.
    entries: events.filter((event) => !isRunRecord(event)).map(entryOf),
    total,
    pageSize: TIMELINE_PAGE,
    from,
    next: found.length > TIMELINE_PAGE ? events.at(-1)?.seq : undefined,
    hasChildren: children.length > 0,
  };
}

export async function eventValue(loom: Loom, { id, seq, name }: ValueRequest): Promise<string> {
  for await (const event of loom.events({ executionId: id, after: seq - 1, limit: 1 })) {
    return valueText(Reflect.get(event, name));
  }
  throw new InvalidInputError(`This execution has no event ${seq}.`);
}
