import { AppendQueue, MAX_STREAM_EVENTS } from "../append-queue.ts";
import { makesWork } from "../execution-index.ts";
import type { OpenMode } from "../open-store.ts";
import { type EventRow, type ScanQueries, type StreamHead, scanStreams, toEvent } from "../scan.ts";
import { ROW_COLUMNS, type StreamRow, toSlice } from "../shared-sql.ts";
import type { Append, AppendResult, EventStore, ReadOptions, StreamSlice } from "../store.ts";
import { append } from "./append.ts";
import { Database } from "./database.ts";
import { SqliteExecutions } from "./executions.ts";

const EVENT_COLUMNS = `e.id >> 28, e.id & ${MAX_STREAM_EVENTS}, e.type, e.at, e.data`;
const FIND = `SELECT ${ROW_COLUMNS} FROM streams WHERE name = ?`;

function ofTypes(types: readonly string[] | undefined): string {
  return types ? `AND e.type IN (${types.map(() => "?").join(", ")})` : "";
}

function scanQueries(db: Database): ScanQueries {
  const rows = <Row>(query: string, ...values: unknown[]): Promise<Row[]> =>
    db.read(() => db.sql(query).raw().all(values) as Row[]);
  return {
    named: (...bounds) =>
      rows<StreamHead>("SELECT n, name, tip FROM streams WHERE name >= ? AND name < ? LIMIT ?", ...bounds),
    following: (...bounds) =>
      rows<StreamHead>(
        "SELECT n, name, tip FROM streams NOT INDEXED WHERE name >= ? AND name < ? AND n > ? ORDER BY n LIMIT ?",
        ...bounds,
      ),
    // CROSS JOIN fixes the order of the loops, so the rows come out sorted without a sort.
    events: (streams, types) =>
      rows<EventRow>(
        `SELECT ${EVENT_COLUMNS} FROM json_each(?) s CROSS JOIN events e
         WHERE e.id > s.value << 28 AND e.id < (s.value + 1) << 28 ${ofTypes(types)}`,
        JSON.stringify(streams),
        ...(types ?? []),
      ),
  };
}

function readStream(db: Database, stream: string, { after = 0, types, limit = -1 }: ReadOptions): StreamSlice {
  const row = db.sql(FIND).get(stream) as StreamRow | undefined;
  if (!row || row.tip <= after) return toSlice(row, []);
  // Stopping at the tip just read keeps the two queries consistent.
  const query = `SELECT ${EVENT_COLUMNS} FROM events e
    WHERE e.id > (? << 28 | ?) AND e.id <= (? << 28 | ?) ${ofTypes(types)} ORDER BY e.id LIMIT ?`;
  const rows = db
    .sql(query)
    .raw()
    .all(row.n, after, row.n, row.tip, ...(types ?? []), limit) as EventRow[];
  return toSlice(row, rows.map(toEvent));
}

function erase(db: Database, stream: string): void {
  const n = db.sql("DELETE FROM streams WHERE name = ? RETURNING n").pluck().get(stream);
  if (n === undefined) return;
  db.sql("DELETE FROM events WHERE id > :n << 28 AND id < (:n + 1) << 28").run({ n });
  db.sql("DELETE FROM inbox WHERE n = ?").run(n);
}

export async function openSqlite(path: string, mode: OpenMode): Promise<EventStore> {
  const db = await Database.open(path, mode);
  const executions = new SqliteExecutions(db);
  const queue = new AppendQueue({
    lanes: 1,
    async commit(batch: Append[]): Promise<AppendResult[]> {
      const now = Date.now();
      const results = await db.write(() =>
        batch.map((request) => (append(db, request, now) ? "appended" : "conflict")),
      );
      if (batch.some(makesWork)) executions.notify();
      return results;
    },
  });
  return {
    executions,
    append: (request) => queue.submit(request),
    read: (stream, options = {}) => db.read(() => readStream(db, stream, options)),
    scan: (options) => scanStreams(scanQueries(db), options),
    erase: (stream) => db.write(() => erase(db, stream)),
    now: () => Date.now(),
    async close(): Promise<void> {
      await queue.close();
      db.close();
    },
  };
}
