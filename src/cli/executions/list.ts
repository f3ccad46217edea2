import type { ExecutionStatus, ExecutionSummary, Loom } from "../../index.ts";
import { InvalidInputError } from "../../index.ts";
import { type Column, formatTime, print, printJson, printTable } from "../output.ts";
import type { StoreOptions } from "../store-options.ts";
import { withLoom } from "../with-loom.ts";

export interface ListFlags extends StoreOptions {
  readonly flow?: string;
  readonly status?: readonly ExecutionStatus[];
  readonly parent?: string;
  readonly limit: number;
  readonly after?: string;
  readonly json?: boolean;
}

const COLUMNS: readonly Column<ExecutionSummary>[] = [
  { title: "id", cell: ({ id }) => id },
  { title: "flow", cell: ({ flow }) => flow },
  { title: "version", cell: ({ version }) => version },
  { title: "status", cell: ({ status }) => status },
  { title: "started", cell: ({ startedAt }) => formatTime(startedAt) },
  { title: "updated", cell: ({ updatedAt }) => formatTime(updatedAt) },
];

export async function listExecutions(flags: ListFlags): Promise<void> {
  const { flow, status, parent: parentId, limit, after } = flags;
  if (limit === 0) throw new InvalidInputError("--limit must be at least 1.");
  // One more than is shown tells whether there is another page.
  const found = await withLoom(flags, "read", (loom: Loom) =>
    loom.list({ flow, status, parentId, after, limit: limit + 1 }),
  );
  const page = found.slice(0, limit);
  if (flags.json) printJson(page);
  else if (page.length === 0) print("No executions match.");
  else {
    printTable(COLUMNS, page);
    if (found.length > limit) print("", `There are more. Continue with --after ${page.at(-1)?.id}`);
  }
}
