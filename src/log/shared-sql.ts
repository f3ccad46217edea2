/** The SQL that reads the same in both dialects. */

import { EXECUTION_STATUSES, type ExecutionRow, type ExecutionStatus, type RowFilter } from "./execution-index.ts";

/** The column behind each field of an execution's row. */
export const ROW_FIELDS: Record<keyof ExecutionRow, string> = {
  n: "n",
  stream: "name",
  tip: "tip",
  flow: "flow",
  version: "version",
  principal: "principal",
  parent: "parent",
  status: "status",
  owner: "owner",
  wakeAt: "wake_at",
  epoch: "epoch",
  crashes: "crashes",
  startedAt: "started_at",
  updatedAt: "updated_at",
};

export const ROW_COLUMNS: string = Object.entries(ROW_FIELDS)
  .map(([field, column]) => `${column} AS "${field}"`)
  .join();

/** Most executions only ever run and complete, and are spared the index on status. */
const UNUSUAL = "status <> 'running' AND status <> 'completed'";

export function indexStatements(streams: string, inbox: string): string {
  return `
    CREATE INDEX streams_owned ON ${streams} (owner) WHERE owner IS NOT NULL;
    CREATE INDEX streams_due ON ${streams} (flow, version, wake_at) WHERE wake_at IS NOT NULL;
    CREATE INDEX streams_status ON ${streams} (status, n) WHERE ${UNUSUAL};
    CREATE INDEX streams_children ON ${streams} (parent) WHERE parent IS NOT NULL;
    CREATE INDEX inbox_due ON ${inbox} (n) WHERE due;`;
}

/** Mail for an execution that cannot take it stays, for a retry, but is no longer looked at. */
export function shelveMailStatement(streams: string, inbox: string): string {
  return `UPDATE ${inbox} AS i SET due = false WHERE due
    AND (SELECT status FROM ${streams} s WHERE s.n = i.n) NOT IN ('queued', 'running', 'waiting')`;
}

export interface Binder {
  /** The placeholder for a value. */
  value(value: string | number): string;
  /** What follows a column to test it against a list. */
  among(values: readonly string[]): string;
}

/** The running executions and those with the other statuses, each found through its own index. */
function unfinished(streams: string, statuses: readonly ExecutionStatus[]): string {
  const owned = `SELECT n FROM ${streams} WHERE owner IS NOT NULL`;
  const others = EXECUTION_STATUSES.filter((status) => status !== "running" && statuses.includes(status));
  if (others.length === 0) return owned;
  return `${owned} UNION ALL SELECT n FROM ${streams} WHERE ${UNUSUAL} AND status IN ('${others.join("', '")}')`;
}

export function listQuery(streams: string, filter: RowFilter, bind: Binder): string {
  const { statuses } = filter;
  const only = (test: (status: string) => boolean): boolean => statuses?.every(test) === true;
  const conditions = [
    "flow IS NOT NULL",
    filter.streams && `name ${bind.among(filter.streams)}`,
    filter.flow !== undefined && `flow = ${bind.value(filter.flow)}`,
    statuses && `status IN (${statuses.map(bind.value).join(", ") || "NULL"})`,
    // These two follow from the statuses, and let the planner use a partial index.
    only((status) => status !== "running" && status !== "completed") && UNUSUAL,
    statuses?.includes("running") && !statuses.includes("completed") && `n IN (${unfinished(streams, statuses)})`,
    filter.parent !== undefined && `parent = ${bind.value(filter.parent)}`,
    filter.owner !== undefined && `owner = ${bind.value(filter.owner)}`,
    filter.updatedBefore !== undefined && `updated_at < ${bind.value(Math.ceil(filter.updatedBefore))}`,
    filter.before !== undefined && `n < ${bind.value(filter.before)}`,
  ];
  return `SELECT ${ROW_COLUMNS} FROM ${streams} WHERE ${conditions.filter(Boolean).join(" AND ")}
    ORDER BY n DESC LIMIT ${bind.value(filter.limit)}`;
}
