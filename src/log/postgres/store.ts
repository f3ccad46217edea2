import { AppendQueue } from "../append-queue.ts";
import { GroupCommit } from "../group-commit.ts";
import type { OpenMode, PostgresPool } from "../open-store.ts";
import { type ScanQueries, scanStreams, streamNames } from "../scan.ts";
import type { EventStore } from "../store.ts";
import { commitBatch } from "./append.ts";
import { Connection, type Query } from "./connection.ts";
import { PostgresExecutions } from "./executions.ts";
import { COMMIT_DURABLY, NOW } from "./fragments.ts";
import { type Read, readStreams } from "./read.ts";
import { prepareSchema, quoteSchema } from "./schema.ts";

const CLOCK_CHECK_MS = 30_000;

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
  const reads = new GroupCommit({ maxWeight: 256, commit: (batch: Read[]) => readStreams(query, s, batch) });

  const erase = async (stream: string): Promise<void> => {
    await connection.writer.query(
      `WITH gone AS (DELETE FROM ${s}.streams WHERE name = $1 RETURNING n),
       mail AS (DELETE FROM ${s}.inbox WHERE n = (SELECT n FROM gone)),
       history AS (DELETE FROM ${s}.events WHERE n = (SELECT n FROM gone))
       SELECT ${COMMIT_DURABLY}`,
      [stream],
    );
  };
  return {
    executions,
    append: (request) => appends.submit(request),
    erase,
    // A name with a NUL cannot exist, and would fail the reads batched with it.
    read: (stream, options) =>
      stream.includes("\0") ? Promise.resolve({ tip: 0, events: [] }) : reads.submit({ ...options, stream }),
    names: (prefix) => streamNames(scanQueries(query, s), prefix),
    scan: (options) => scanStreams(scanQueries(query, s), options),
    now: () => Date.now() + offset,
    async close(): Promise<void> {
      clearInterval(clock);
      await Promise.all([appends.close(), reads.idle(), executions.flush()]);
      await connection.close();
    },
  };
}
