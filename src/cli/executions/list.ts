import type { ExecutionStatus, ExecutionSummary, ListFilter, Loom } from "../../index.ts";
import { InvalidInputError } from "../../index.ts";
import {
  type Column,
  formatTime,
  type OutputFlags,
  print,
  printJsonPages,
  printPages,
  printTable,
  shellWord,
} from "../output.ts";
import type { StoreOptions } from "../store-options.ts";
import { withLoom } from "../with-loom.ts";
import { executionPages } from "./pages.ts";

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

async function printList(loom: Loom, filter: ListFilter): Promise<void> {
  let last: string | undefined;
  await printPages(executionPages(loom, filter), (page: ExecutionSummary[]): void => {
    printTable(COLUMNS, page);
    last = page.at(-1)?.id;
  });
  if (last === undefined) {
    const filtered = filter.flow ?? filter.status ?? filter.parentId ?? filter.after;
    print(filtered ? "No executions match." : "This store has no executions yet.");
  } else if ((await loom.list({ ...filter, after: last, limit: 1 })).length > 0) {
    print("", `There are more. Continue with --after ${shellWord(last)}`);
  }
}

export async function listExecutions(flags: ListFlags): Promise<void> {
  const { flow, status, parent: parentId, limit, after } = flags;
  if (status?.length === 0) throw new InvalidInputError("--status is empty. Name a status, or leave the flag out.");
  const filter = { flow, status, parentId, after, limit };
  await withLoom(flags, "read", async (loom: Loom): Promise<void> => {
    // A mistyped parent is refused, and does not pass for one without children.
    if (parentId !== undefined) await loom.status(parentId);
    await (flags.json
      ? printJsonPages(executionPages(loom, filter), (row) => JSON.stringify(row))
      : printList(loom, filter));
  });
}
