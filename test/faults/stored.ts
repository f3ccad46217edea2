/** Reads a store's tables with plain SQL, so that no fault in Loom's own reading can hide one in its writing. */

import Sqlite from "better-sqlite3";
import pg from "pg";

export interface StoredEvent {
  readonly seq: number;
  readonly type: string;
  readonly fields: Record<string, unknown>;
}

export interface StoredExecution {
  readonly status: string;
  readonly tip: number;
  readonly events: StoredEvent[];
}

interface Row {
  readonly name: string;
  readonly status: string;
  readonly tip: number;
  readonly seq: number;
  readonly type: string;
  readonly data: string;
}

function sqliteRows(path: string): Row[] {
  const db = new Sqlite(path);
  try {
    const integrity = db.pragma("integrity_check", { simple: true });
    if (integrity !== "ok") throw new Error(`The file is damaged: ${integrity}`);
    const query = `SELECT name, status, tip, e.id - (n << 28) AS seq, type, data
      FROM events e JOIN streams ON n = e.id >> 28 ORDER BY e.id`;
    return db.prepare(query).all() as Row[];
  } finally {
    db.close();
  }
}

async function postgresRows(url: string): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  const query =
    "SELECT name, status, tip, seq, type, data FROM loom.events JOIN loom.streams USING (n) ORDER BY n, seq";
  return (await client.query(query).finally(() => client.end())).rows;
}

export async function readStored(store: string): Promise<Map<string, StoredExecution>> {
  const executions = new Map<string, StoredExecution>();
  const rows = store.startsWith("postgres") ? await postgresRows(store) : sqliteRows(store);
  for (const { name, status, tip, seq, type, data } of rows) {
    const id = name.replace("execution/", "");
    if (!executions.has(id)) executions.set(id, { status, tip, events: [] });
    executions.get(id)?.events.push({ seq, type, fields: JSON.parse(data) });
  }
  return executions;
}
