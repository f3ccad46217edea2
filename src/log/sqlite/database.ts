import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type Sqlite from "better-sqlite3";
import { ClosedError } from "../errors.ts";
import { checkFormat, FORMAT_VERSION, notAStore } from "../format.ts";
import type { OpenMode } from "../open-store.ts";
import { persist, storeError } from "../persist.ts";
import { indexStatements } from "../shared-sql.ts";
import { TimeSlices } from "./time-slices.ts";

/** "Loom" in ASCII, which marks the file's header as ours. */
const APPLICATION_ID = 0x4c6f6f6d;

// An event's id is its stream's n and its seq in one integer, so the table is its own only index.
const SCHEMA = `
  CREATE TABLE streams (
    n INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, tip INTEGER NOT NULL,
    flow TEXT, version TEXT, tenant TEXT, principal TEXT, parent TEXT, status TEXT, owner TEXT, wake_at INTEGER,
    epoch INTEGER NOT NULL, crashes INTEGER NOT NULL DEFAULT 0, started_at INTEGER NOT NULL, updated_at INTEGER NOT NULL);
  CREATE TABLE events (id INTEGER PRIMARY KEY, type TEXT NOT NULL, at INTEGER NOT NULL, data TEXT NOT NULL);
  CREATE TABLE inbox (
    id INTEGER PRIMARY KEY, n INTEGER NOT NULL, key TEXT NOT NULL, type TEXT NOT NULL, at INTEGER NOT NULL, data TEXT,
    due INTEGER NOT NULL DEFAULT true, UNIQUE (n, key));
  CREATE TABLE workers (id TEXT PRIMARY KEY, expires_at INTEGER NOT NULL, pid_space TEXT NOT NULL, pid INTEGER NOT NULL);
  ${indexStatements("streams", "inbox")}
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};`;

function hasCode(error: unknown, pattern: RegExp): boolean {
  return pattern.test(String((error as { code?: unknown }).code));
}

/** A connection on which another process's lock means waiting, without holding up the event loop. */
export class Database {
  readonly #db: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement<unknown[]>>();
  readonly #slices = new TimeSlices();
  readonly #transaction: Sqlite.Transaction<(work: () => unknown) => unknown>;

  private constructor(db: Sqlite.Database) {
    this.#db = db;
    this.#transaction = db.transaction((work: () => unknown) => work());
  }

  static async open(path: string, mode: OpenMode): Promise<Database> {
    if (mode !== "create" && !existsSync(path)) throw notAStore(path, "there is no such file");
    let db: Sqlite.Database | undefined;
    try {
      if (mode === "create") mkdirSync(dirname(path), { recursive: true });
      // A read-only connection cannot remove the side files it makes, and a writable one would fold in a log it finds.
      const readonly = mode === "read" && existsSync(`${path}-wal`);
      // A plain import, because only that is traced into a deployment by every bundler.
      const { default: Driver } = await import("better-sqlite3");
      db = new Driver(path, { readonly, timeout: 5 });
      const database = new Database(db);
      await database.read(() => database.#prepareFile(path, mode));
      return database;
    } catch (error) {
      db?.close();
      const cause = (error as Error).cause ?? error;
      if (hasCode(cause, /^SQLITE_NOTADB/)) throw notAStore(path, "it is not a SQLite file");
      throw hasCode(cause, /^SQLITE_CANTOPEN/) ? notAStore(path, "it cannot be opened as a file") : storeError(error);
    }
  }

  /** Throws unless the file is a store that this release reads, or holds nothing yet. */
  #isEmpty(path: string): boolean {
    const { id, version, tables } = this.sql(
      `SELECT application_id AS id, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS tables
       FROM pragma_application_id, pragma_user_version`,
    ).get() as { id: number; version: number; tables: number };
    if (id === APPLICATION_ID) checkFormat(path, version);
    else if (id !== 0 || tables > 0) throw notAStore(path, "it is another program's SQLite database");
    return id === 0;
  }

  #prepareFile(path: string, mode: OpenMode): void {
    const empty = this.#isEmpty(path);
    if (empty && mode !== "create") throw notAStore(path, "it is empty");
    if (mode === "read") {
      this.#db.pragma("query_only = true");
      return;
    }
    // On macOS only `fullfsync` reaches the disk. Rarer checkpoints copy a page that keeps changing less often.
    // A commit that split a page walks the whole page cache, so a small one is faster than the driver's 16 MB.
    this.#db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = true;
      PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864; PRAGMA cache_size = -2000`);
    if (empty) this.#transaction.immediate(() => this.#isEmpty(path) && this.#db.exec(SCHEMA));
  }

  /** The prepared statement for `text`. */
  sql(text: string): Sqlite.Statement<unknown[]> {
    let statement = this.#statements.get(text);
    if (!statement) {
      statement = this.#db.prepare(text);
      this.#statements.set(text, statement);
    }
    return statement;
  }

  read<Result>(work: () => Result): Promise<Result> {
    return this.#slices.overdue()?.then(() => this.#run(work)) ?? this.#run(work);
  }

  /** Takes the write lock first, because a transaction that reads and then writes cannot wait for it. */
  write<Result>(work: () => Result): Promise<Result> {
    return this.#run(() => this.#transaction.immediate(work) as Result);
  }

  #run<Result>(work: () => Result): Promise<Result> {
    const attempt = (): Result => {
      if (!this.#db.open) throw new ClosedError("The store is closed. Open it again to use it.");
      return work();
    };
    return persist(attempt, (error) => hasCode(error, /^SQLITE_(BUSY|PROTOCOL)/), 8);
  }

  close(): void {
    this.#db.close();
  }
}
