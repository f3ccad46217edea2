import { AppendQueue, MAX_STREAM_EVENTS } from "../append-queue.ts";
import { makesWork } from "../execution-index.ts";
import type { OpenMode } from "../open-store.ts";
import { type EventRow, type ScanQueries, type StreamHead, scanStreams, streamNames, toEvent } from "../scan.ts";
import { ROW_FIELDS } from "../shared-sql.ts";
import type { Append, AppendResult, EventStore, ReadOptions, StreamSlice } from "../store.ts";
import { appendAll } from "./append.ts";
import { Database } from "./database.ts";
import { SqliteExecutions } from "./executions.ts";

const PAYLOAD = "SELECT data FROM events WHERE id = (? << 28 | ?)";
// The driver's cost is per value and per key, so an execution's row comes as one JSON text.
const ROW_AS_JSON = `json_object(${Object.entries(ROW_FIELDS).map(([field, column]) => `'${field}', ${column}`)})`;
const HEAD = `SELECT n, tip, iif(flow IS NULL, NULL, ${ROW_AS_JSON}) FROM streams WHERE name = ?`;

function ofTypes(count: number | undefined): string {
  return count === undefined ? "" : `AND e.type IN (${Array(count).fill("?")})`;
}

const rangeQueries = new Map<number | undefined, string>();

/** A bare `LIMIT ?` would make SQLite compile the statement again at every call. */
function rangeQuery(typeCount: number | undefined): string {
  const query =
    rangeQueries.get(typeCount) ??
    `SELECT 0, e.id & ${MAX_STREAM_EVENTS}, e.type, e.at, e.data FROM events e
     WHERE e.id > (? << 28 | ?) AND e.id <= (? << 28 | ?) ${ofTypes(typeCount)} ORDER BY e.id LIMIT +?`;
  rangeQueries.set(typeCount, query);
  return query;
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
    events: (streams, types) => db.read(() => readPage(db, streams, types)),
  };
}

/** The driver's cost is per value, so a page comes as one string. Large payloads are fetched apart, to keep it short. */
function readPage(db: Database, streams: number[], types: readonly string[] | undefined): EventRow[] {
  // CROSS JOIN fixes the order of the loops, so the rows come out sorted without a sort.
  const query = `
    SELECT group_concat(concat(e.id >> 28, char(31), e.id & ${MAX_STREAM_EVENTS}, char(31), e.type, char(31), e.at, char(31),
      iif(octet_length(e.data) < 2000, e.data, '')), char(31))
    FROM json_each(?) s CROSS JOIN events e WHERE e.id > s.value << 28 AND e.id < (s.value + 1) << 28 ${ofTypes(types?.length)}`;
  const page = db
    .sql(query)
    .pluck()
    .get(JSON.stringify(streams), ...(types ?? [])) as string | null;
  const values = page?.split("\x1f") ?? [];
  const rows: EventRow[] = [];
  for (let i = 0; i < values.length; i += 5) {
    const [n, seq] = [Number(values[i]), Number(values[i + 1])];
    const data = values[i + 4] || (db.sql(PAYLOAD).pluck().get(n, seq) as string | undefined);
    if (data !== undefined) rows.push([n, seq, values[i + 2] as string, Number(values[i + 3]), data]);
  }
  return rows;
}

function readStream(db: Database, stream: string, { after = 0, types, limit = -1 }: ReadOptions): StreamSlice {
  const head = db.sql(HEAD).raw().get(stream) as [n: number, tip: number, row: string | null] | undefined;
  if (!head) return { tip: 0, events: [] };
  const [n, tip, row] = head;
  // Stopping at the tip just read keeps the two queries consistent.
  const rows =
    tip > after && limit !== 0
      ? db
          .sql(rangeQuery(types?.length))
          .raw()
          .all(n, after, n, tip, ...(types ?? []), limit)
      : [];
  return { tip, events: (rows as EventRow[]).map(toEvent), execution: row === null ? undefined : JSON.parse(row) };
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
      const results = await db.write(() => appendAll(db, batch, Date.now()));
      if (batch.some(makesWork)) executions.notify();
      return results;
    },
  });
  return {
    executions,
    append: (request) => queue.submit(request),
    read: (stream, options = {}) => db.read(() => readStream(db, stream, options)),
    names: (prefix) => streamNames(scanQueries(db), prefix),
    scan: (options) => scanStreams(scanQueries(db), options),
    erase: (stream) => db.write(() => erase(db, stream)),
    now: () => Date.now(),
    async close(): Promise<void> {
      await Promise.all([queue.close(), executions.flush()]);
      db.close();
    },
  };
}
