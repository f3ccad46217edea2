import { InvalidInputError } from "./errors.ts";
import type { EventStore } from "./store.ts";

/** The part of a `pg` pool by which Loom knows one. */
export interface PostgresPool {
  connect(): Promise<unknown>;
  readonly totalCount: number;
}

export type StoreLocation = string | PostgresPool;

/** `"create"` makes the store if it is missing. `"write"` and `"read"` need it to exist. */
export type OpenMode = "create" | "write" | "read";

export interface OpenOptions {
  /** Default `"create"`. */
  readonly mode?: OpenMode;
  /** The Postgres schema that holds Loom's tables. Default "loom". */
  readonly schema?: string;
}

/** Opens a SQLite path, `":memory:"`, a `postgres://` URL or a `pg` pool, loading only that driver. */
export async function openStore(location: StoreLocation, options: OpenOptions = {}): Promise<EventStore> {
  const { mode = "create", schema = "loom" } = options;
  if (typeof location === "string" ? /^postgres(ql)?:\/\//i.test(location) : typeof location?.connect === "function") {
    const { openPostgres } = await import("./postgres/store.ts");
    return openPostgres(location, schema, mode);
  }
  // SQLite would take an empty path for a temporary database, and lose everything at exit.
  if (typeof location !== "string" || location.trim() === "" || /^[a-z][\w+.-]+:\/\//i.test(location)) {
    throw new InvalidInputError('A store is a SQLite file path, ":memory:", a postgres:// URL or a pg pool.');
  }
  const { openSqlite } = await import("./sqlite/store.ts");
  return openSqlite(location, mode);
}
