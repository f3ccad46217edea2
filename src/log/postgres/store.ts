import { AppendQueue } from "../append-queue.ts";
import { GroupCommit } from "../group-commit.ts";
import type { OpenMode, PostgresPool } from "../open-store.ts";
import { type EventRow, type ScanQueries, scanStreams, toEvent } from "../scan.ts";
import { ROW_COLUMNS, type StreamRow, toSlice } from "../shared-sql.ts";
import type { EventStore, ReadOptions, StoredEvent, StreamSlice } from "../store.ts";
import { columns, commitBatch } from "./append.ts";
import { Connection, type Query } from "./connection.ts";
import { PostgresExecutions } from "./executions.ts";
import { NOW, prepareSchema, quoteSchema } from "./schema.ts";

const CLOCK_CHECK_MS = 30_000;

interface Read extends ReadOptions {
  readonly stream: string;
}

function scanQueries(query: Query, s: string): ScanQueries {
  const heads = `SELECT n, name, tip FROM ${s}.streams`;
  return {
    named: (...bounds) => query(`${heads} WHERE name >= $1 AND name < $2 ORDER BY name LIMIT $3`, bounds, "array"),
    following: (...bounds) =>
      query(`${heads} WHERE name || '' >= $1 AND name || '' < $2 AND n > $3 ORDER BY n LIMIT $4`, bounds, "array"),
    events: (streams, types) =>
      query(
        `SELECT e.* FROM unnest($1::bigint[]) WITH ORDINALITY AS s(n, place), LATERAL (
           SELECT n, seq, type, at, data FROM ${s}.events WHERE n = s.n AND ($2::text[] IS NULL OR type = ANY($2)) OFFSET 0
         ) e ORDER BY place, seq`,
        [streams, types],
        "array",
      ),
  };
}

async function readStreams(query: Query, s: string, reads: Read[]): Promise<StreamSlice[]> {
  const names = reads.map((read) => read.stream);
  const found = await query<StreamRow>(`SELECT ${ROW_COLUMNS} FROM ${s}.streams WHERE name = ANY($1)`, [names]);
  const rows = new Map(found.map((row) => [row.stream, row]));
  // Stopping at the tips just read keeps the two queries consistent.
  const ranges = reads.flatMap(({ stream, after = 0, types, limit }, place) => {
    const row = rows.get(stream);
    return row && row.tip > after && limit !== 0 ? [[place, row.n, after, row.tip, JSON.stringify(types), limit]] : [];
  });
  const events = reads.map((): StoredEvent[] => []);
  if (ranges.length > 0) {
    const read = await query<EventRow>(
      `SELECT place, e.* FROM unnest($1::int[], $2::bigint[], $3::int[], $4::int[], $5::jsonb[], $6::bigint[])
         AS r(place, n, after, tip, types, most), LATERAL (
         SELECT seq, type, at, data FROM ${s}.events WHERE n = r.n AND seq > after AND seq <= tip
         AND (types IS NULL OR types ? type) ORDER BY seq LIMIT most) e
       ORDER BY place, seq`,
      columns(6, ranges),
      "array",
    );
    for (const row of read) events[row[0]]?.push(toEvent(row));
  }
  return names.map((name, place) => toSlice(rows.get(name), events[place] as StoredEvent[]));
}

/** How far the server's clock is ahead of ours. */
async function clockOffset(query: Query): Promise<number> {
  const before = Date.now();
  const [row] = await query<{ now: number }>(`SELECT ${NOW} AS now`);
  const now = (row as { now: number }).now;
  // Any time within the round trip is consistent with no offset, so only what lies outside it counts.
  return Math.max(0, now - Date.now()) + Math.min(0, now - before);
}

export async function openPostgres(
  location: string | PostgresPool,
  schema: string,
  mode: OpenMode,
): Promise<EventStore> {
  const s = quoteSchema(schema);
  const connection = await Connection.open(location, mode);
  let offset = 0;
  try {
    await connection.once(async (query) => {
      await prepareSchema(query, schema, mode);
      offset = await clockOffset(query);
    });
  } catch (error) {
    await connection.close();
    throw error;
  }
  const clock = setInterval(async () => {
    offset = await connection.once(clockOffset).catch(() => offset);
  }, CLOCK_CHECK_MS).unref();

  const { query } = connection;
  const executions = new PostgresExecutions(connection, s);
  const appends = new AppendQueue({ lanes: 2, commit: (batch) => commitBatch(connection.writer, s, batch) });
  const reads = new GroupCommit({ lanes: 2, maxWeight: 256, commit: (batch: Read[]) => readStreams(query, s, batch) });

  const erase = async (stream: string): Promise<void> => {
    await connection.writer.query(
      `WITH gone AS (DELETE FROM ${s}.streams WHERE name = $1 RETURNING n),
       mail AS (DELETE FROM ${s}.inbox WHERE n = (SELECT n FROM gone))
       DELETE FROM ${s}.events WHERE n = (SELECT n FROM gone)`,
      [stream],
    );
  };
  return {
    executions,
    append: (request) => appends.submit(request),
    erase,
    // A name with a NUL cannot exist, and would fail the reads batched with it.
    read: async (stream, options) =>
      stream.includes("\0") ? toSlice(undefined, []) : reads.submit({ ...options, stream }),
    scan: (options) => scanStreams(scanQueries(query, s), options),
    now: () => Date.now() + offset,
    async close(): Promise<void> {
      clearInterval(clock);
      await Promise.all([appends.close(), reads.idle(), executions.flush()]);
      await connection.close();
    },
  };
}
