import { EXECUTION_STATUSES, type ExecutionRow } from "../../log/execution-index.ts";
import { identify } from "../access.ts";
import type { ExecutionSummary, ListFilter } from "../api.ts";
import { InvalidInputError } from "../errors.ts";
import { checkName, checkNumber, show } from "../limits.ts";
import { streamOf, summarize } from "../streams.ts";
import { NO_EVENTS, openExecution, type Runtime } from "./runtime.ts";

const SEARCH_PAGE = 1000;

export async function list(runtime: Runtime, filter: ListFilter = {}): Promise<ExecutionSummary[]> {
  const { store, access } = runtime;
  const principal = identify(access, filter);
  const { flow, status, parentId, after, limit = 100 } = filter;
  const statuses = status === undefined ? undefined : [status].flat();
  if (statuses?.some((each) => !EXECUTION_STATUSES.includes(each))) {
    throw new InvalidInputError(`There is no status ${show(status)}. Use ${EXECUTION_STATUSES.join(", ")}.`);
  }
  checkNumber("limit", limit, 1);
  if (flow !== undefined) checkName("A flow's name", flow);
  if (parentId !== undefined) checkName("parentId", parentId);
  const scope = principal && access.readScope(principal);
  const query = { flow, statuses, parent: parentId && streamOf(parentId), tenant: scope?.tenant, principal: scope?.id };
  let before = after === undefined ? undefined : (await openExecution(runtime, after, "read", filter, NO_EVENTS)).row.n;
  const found: ExecutionSummary[] = [];
  // Only a rule that is a function can turn rows away, and so make this go round again.
  for (let page = Math.floor(limit); ; page = Math.max(page, SEARCH_PAGE)) {
    const rows: ExecutionRow[] = await store.executions.list({ ...query, before, limit: page });
    for (const summary of rows.map(summarize))
      if (!principal || access.allows("read", principal, summary)) found.push(summary);
    before = rows[page - 1]?.n;
    if (before === undefined || found.length >= Math.floor(limit)) return found.slice(0, limit);
  }
}
