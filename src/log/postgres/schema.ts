import { InvalidInputError } from "../errors.ts";
import { checkFormat, FORMAT_VERSION, notAStore } from "../format.ts";
import type { OpenMode } from "../open-store.ts";
import { indexStatements } from "../shared-sql.ts";
import { appendFunction } from "./append-function.ts";
import { inTransaction, type Query } from "./connection.ts";
import { readFunction } from "./read.ts";

/** The name as SQL writes it. */
export function quoteSchema(name: string): string {
  if (/^[a-z_][a-z0-9_-]{0,62}$/i.test(name)) return `"${name}"`;
  throw new InvalidInputError(`The schema name "${name}" may hold only letters, digits, "_" and "-", 63 at most.`);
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
      flow text COLLATE "C", version text, tenant text COLLATE "C", principal text COLLATE "C",
      parent text COLLATE "C", status text COLLATE "C", owner text COLLATE "C"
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
      if (!found) await query(`${tables(s)} ${readFunction(s)} ${appendFunction(s)}`);
    });
  }
  const [format] = await query<{ version: number }>(`SELECT version FROM ${s}.loom_format`);
  if (!format) throw notAStore(place, "its format version is missing");
  checkFormat(place, format.version);
}
