import type { ExecutionStatus, ExecutionSummary, Loom } from "../../index.ts";
import { InvalidInputError } from "../../index.ts";
import { type Column, formatTime, type OutputFlags, print, printJson, printTable, shellWord } from "../output.ts";
import type { StoreOptions } from "../store-options.ts";
import { withLoom } from "../with-loom.ts";

export interface ListFlags extends StoreOptions, OutputFlags {
  readonly flow?: string;
  readonly status?: readonly ExecutionStatus[];
  readonly parent?: string;
  readonly limit: number;
  readonly after?: string;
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
  if (status?.length === 0) throw new InvalidInputError("--status is empty. Name a status, or leave the flag out.");
  const found = await withLoom(flags, "read", async (loom: Loom): Promise<ExecutionSummary[]> => {
    // A mistyped parent is refused, and does not pass for one without children.
    if (parentId !== undefined) await loom.status(parentId);
    // One more than is shown tells whether there is another page.
    return loom.list({ flow, status, parentId, after, limit: limit + 1 });
  });
  const page = found.slice(0, limit);
  if (flags.json) printJson(page);
  else if (page.length === 0)
    print((flow ?? status ?? parentId ?? after) ? "No executions match." : "This store has no executions yet.");
  else {
    printTable(COLUMNS, page);
    const { id } = page.at(-1) as ExecutionSummary;
    if (found.length > limit) print("", `There are more. Continue with --after ${shellWord(id)}`);
  }
}
