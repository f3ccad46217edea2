/** The SQL that reads the same in both dialects. */

import { EXECUTION_STATUSES, type ExecutionRow, type ExecutionStatus, type RowFilter } from "./execution-index.ts";

/** The column behind each field of an execution's row. */
export const ROW_FIELDS: Record<keyof ExecutionRow, string> = {
  n: "n",
  stream: "name",
  tip: "tip",
  flow: "flow",
  version: "version",
  tenant: "tenant",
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
    CREATE INDEX streams_flow ON ${streams} (flow, n) WHERE flow IS NOT NULL;
    CREATE INDEX streams_tenant ON ${streams} (tenant, n) WHERE tenant IS NOT NULL;
    CREATE INDEX streams_principal ON ${streams} (principal, n) WHERE principal IS NOT NULL;
    CREATE INDEX inbox_due ON ${inbox} (n) WHERE due;`;
}

/** Mail for an execution that cannot take it stays, for a retry, but is no longer looked at. */
export function shelveMailStatement(streams: string, inbox: string): string {
  return `UPDATE ${inbox} AS i SET due = false WHERE due
    AND (SELECT status FROM ${streams} s WHERE s.n = i.n) NOT IN ('queued', 'running', 'waiting')`;
}

export interface Dialect {
  /** The placeholder for a value. */
  value(value: string | number): string;
  /** What follows a column to test it against a list. */
  among(values: readonly string[]): string;
  /** A column whose index should not be used, for a planner that has no statistics to tell it so. */
  aside(column: string): string;
}

/** The columns that a list can be found by, from the one that narrows it most. The first one given leads. */
const KEYS = ["parent", "owner", "principal", "tenant", "flow"] as const;

/** The newest rows that pass the filter, found through the index that `lead` names or that `condition` implies. */
function newest(streams: string, filter: RowFilter, sql: Dialect, condition: string, lead?: string): string {
  const conditions = [
    condition,
    filter.streams && `name ${sql.among(filter.streams)}`,
    ...KEYS.map((key) => {
      const value = filter[key];
      return value !== undefined && `${key === lead ? key : sql.aside(key)} = ${sql.value(value)}`;
    }),
    filter.updatedSince !== undefined && `updated_at >= ${sql.value(Math.ceil(filter.updatedSince))}`,
    filter.updatedBefore !== undefined && `updated_at < ${sql.value(Math.ceil(filter.updatedBefore))}`,
    filter.before !== undefined && `n < ${sql.value(filter.before)}`,
  ];
  return `SELECT ${ROW_COLUMNS} FROM ${streams} WHERE ${conditions.filter(Boolean).join(" AND ")}
    ORDER BY n DESC LIMIT ${sql.value(filter.limit)}`;
}

function withStatus(streams: string, status: ExecutionStatus): string {
  if (status === "running") return `status = 'running' AND n IN (SELECT n FROM ${streams} WHERE owner IS NOT NULL)`;
  return `status = '${status}' AND ${UNUSUAL}`;
}

export function listQuery(streams: string, filter: RowFilter, sql: Dialect): string {
  const lead = filter.streams ? "name" : KEYS.find((key) => filter[key] !== undefined);
  const statuses = EXECUTION_STATUSES.filter((status) => filter.statuses?.includes(status) ?? true);
  const broad = lead === undefined || lead === "tenant" || lead === "flow";
  if (!broad || statuses.length === 0 || statuses.includes("completed")) {
    const condition = filter.statuses ? `status IN ('${statuses.join("', '")}')` : "status IS NOT NULL";
    return newest(streams, filter, sql, condition, lead);
  }
  // The index is in order within a status only, so each gives its own page and the newest of those count.
  const pages = statuses.map(
    (status) => `SELECT * FROM (${newest(streams, filter, sql, withStatus(streams, status))}) page`,
  );
  return `${pages.join(" UNION ALL ")} ORDER BY n DESC LIMIT ${sql.value(filter.limit)}`;
}
