import { InvalidInputError } from "../errors.ts";
import { checkFormat, FORMAT_VERSION, notAStore } from "../format.ts";
import type { OpenMode } from "../open-store.ts";
import { indexStatements } from "../shared-sql.ts";
import { inTransaction, type Query } from "./connection.ts";

/** The server's clock in milliseconds. */
export const NOW = "(extract(epoch FROM statement_timestamp()) * 1000)::bigint";

/** Makes this transaction wait for the disk even where the server's default does not. */
export const COMMIT_DURABLY = `CASE WHEN current_setting('synchronous_commit') = 'off'
  THEN set_config('synchronous_commit', 'on', true) END`;

/** The name as SQL writes it. */
export function quoteSchema(name: string): string {
  if (/^[a-z_][a-z0-9_-]{0,62}$/i.test(name)) return `"${name}"`;
  throw new InvalidInputError(`The schema name "${name}" may hold only letters, digits, "_" and "-", 63 at most.`);
}

/**
 * A batch is one call. It is a function so that its plans are kept without prepared statements, which
 * poolers lose, and so that they use the index even if they were made while the tables were empty.
 * Rows are locked in order of name, which keeps two batches from deadlocking.
 */
function appendFunction(s: string): string {
  return `
    CREATE FUNCTION ${s}.append(
      names text[], expected int[], tips int[], epochs int[], flows text[], versions text[], principals text[],
      parents text[], statuses text[], owners text[], wakes bigint[],
      places int[], seqs int[], types text[], ats bigint[], datas text[], batch bigint, wake boolean)
    RETURNS text LANGUAGE plpgsql
    SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET enable_bitmapscan = off
    SET jit = off SET plan_cache_mode = force_generic_plan AS $$
    DECLARE
      ns bigint[] := array_fill(0, ARRAY[cardinality(names)]);
      moment bigint := ${NOW};
      hit record;
    BEGIN
      FOR hit IN
        INSERT INTO ${s}.streams
          (n, name, tip, epoch, flow, version, principal, parent, status, owner, wake_at, started_at, updated_at)
        SELECT *, moment, moment FROM (
          SELECT nextval('${s}.stream_numbers'), name, tip, epoch, flow, version, principal, parent, status, owner, wake_at
          FROM unnest(names, expected, tips, epochs, flows, versions, principals, parents, statuses, owners, wakes)
            AS a(name, was, tip, epoch, flow, version, principal, parent, status, owner, wake_at)
          WHERE was = 0) numbered
        ORDER BY name COLLATE "C"
        ON CONFLICT (name) DO NOTHING RETURNING n, array_position(names, name) AS place
      LOOP ns[hit.place] := hit.n; END LOOP;
      FOR hit IN
        UPDATE ${s}.streams s SET tip = a.tip, updated_at = moment, crashes = 0, status = coalesce(a.status, s.status),
          owner = CASE WHEN a.status IS NULL THEN s.owner ELSE a.owner END,
          wake_at = CASE WHEN a.status IS NULL THEN s.wake_at ELSE a.wake_at END
        FROM (
          SELECT * FROM unnest(names, expected, tips, epochs, statuses, owners, wakes) WITH ORDINALITY
            AS a(name, was, tip, epoch, status, owner, wake_at, place)
          WHERE was > 0 ORDER BY name COLLATE "C") a,
          LATERAL (SELECT n FROM ${s}.streams WHERE name = a.name OFFSET 0) found
        WHERE s.n = found.n AND s.tip = a.was AND s.epoch = a.epoch RETURNING s.n, a.place
      LOOP ns[hit.place] := hit.n; END LOOP;
      INSERT INTO ${s}.events (n, seq, type, at, data, token)
      SELECT ns[place], seq, type, at, data, batch FROM unnest(places, seqs, types, ats, datas) AS e(place, seq, type, at, data)
      WHERE ns[place] > 0;
      PERFORM ${COMMIT_DURABLY};
      IF wake THEN NOTIFY ${s}; END IF;
      RETURN array_to_string(ns, ',');
    END $$`;
}

// Payloads are text because jsonb refuses an escaped NUL. The fill factor leaves room to move a tip in place.
function tables(s: string): string {
  return `
    CREATE TABLE ${s}.loom_format (version int NOT NULL);
    INSERT INTO ${s}.loom_format VALUES (${FORMAT_VERSION});
    CREATE SEQUENCE ${s}.stream_numbers;
    CREATE TABLE ${s}.streams (
      n bigint PRIMARY KEY, started_at bigint NOT NULL, updated_at bigint NOT NULL, wake_at bigint,
      tip int NOT NULL, epoch int NOT NULL, crashes int NOT NULL DEFAULT 0, name text COLLATE "C" NOT NULL UNIQUE,
      flow text, version text, principal text, parent text COLLATE "C", status text COLLATE "C", owner text COLLATE "C"
    ) WITH (fillfactor = 70);
    CREATE TABLE ${s}.events (
      n bigint, at bigint NOT NULL, token bigint NOT NULL, seq int, type text NOT NULL, data text NOT NULL,
      PRIMARY KEY (n, seq));
    CREATE TABLE ${s}.inbox (
      id bigint GENERATED ALWAYS AS IDENTITY, n bigint, at bigint NOT NULL, token bigint, due boolean NOT NULL DEFAULT true,
      key text COLLATE "C", type text NOT NULL, data text, PRIMARY KEY (n, key));
    CREATE TABLE ${s}.workers (id text COLLATE "C" PRIMARY KEY, expires_at bigint NOT NULL);
    ${indexStatements(`${s}.streams`, `${s}.inbox`)}`;
}

/** Null without the schema, and otherwise whether it holds a store. */
async function inspect(query: Query, name: string): Promise<boolean | null> {
  const [row] = await query<{ ours: boolean }>(
    `SELECT EXISTS (SELECT FROM pg_class WHERE relnamespace = s.oid AND relname = 'loom_format') AS ours
     FROM pg_namespace s WHERE nspname = $1`,
    [name],
  );
  return row?.ours ?? null;
}

export async function prepareSchema(query: Query, name: string, mode: OpenMode): Promise<void> {
  const s = quoteSchema(name);
  const place = `The Postgres schema ${s}`;
  if (!(await inspect(query, name))) {
    if (mode !== "create") throw notAStore(place, "it does not hold Loom's tables");
    await inTransaction(query, async () => {
      // Processes that start together on an empty database take turns, and all but the first find it made.
      await query("SELECT pg_advisory_xact_lock(hashtext($1))", [`loom ${name}`]);
      const found = await inspect(query, name);
      if (found === null) await query(`CREATE SCHEMA ${s}`);
      if (!found) await query(`${tables(s)} ${appendFunction(s)}`);
    });
  }
  const [format] = await query<{ version: number }>(`SELECT version FROM ${s}.loom_format`);
  if (!format) throw notAStore(place, "its format version is missing");
  checkFormat(place, format.version);
}
