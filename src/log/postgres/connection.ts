import type { Pool, PoolClient, QueryConfig } from "pg";
import { ClosedError, InvalidInputError, LoomError } from "../errors.ts";
import type { OpenMode, PostgresPool } from "../open-store.ts";
import { persist, storeError } from "../persist.ts";

/** Runs one statement. `"array"` gives each row as a list. */
export type Query = <Row>(text: string, values?: unknown[], rowMode?: "array") => Promise<Row[]>;

const BOOLEAN = 16;
const NUMBERS = new Set([20, 21, 23, 701]);

/** Our own parsers, so that those a user has set on `pg` change nothing here. */
const types = {
  getTypeParser(oid: number): (text: string) => unknown {
    if (NUMBERS.has(oid)) return Number;
    return oid === BOOLEAN ? (text) => text === "t" : String;
  },
};

/** A lost connection, a restart, a deadlock, too many clients, or a standby that is not yet promoted. */
const PASSING_STATES = /^(08|40|57P0[1235]|53300|25006|25P03)/;

function passes(error: unknown): boolean {
  if (error instanceof LoomError || error instanceof TypeError) return false;
  const { severity, code = "", message = "" } = error as { severity?: string; code?: string; message?: string };
  // Only the server's errors have a severity. The rest come from the socket, or from a pool that was ended.
  return severity ? PASSING_STATES.test(code) : !message.includes("after calling end");
}

function ignore(): void {}

async function loadDriver(): Promise<typeof Pool> {
  // Bundlers let a package be missing only when its import is in a try block.
  try {
    return (await import("pg")).default.Pool;
  } catch (cause) {
    throw new InvalidInputError('A Postgres store needs the "pg" package. Run "npm install pg".', { cause });
  }
}

async function createPool(url: string): Promise<Pool> {
  const Driver = await loadDriver();
  const pool = new Driver({
    connectionString: url,
    keepAlive: true,
    allowExitOnIdle: true,
    connectionTimeoutMillis: 10_000,
    query_timeout: 120_000,
  });
  // An idle connection that drops is replaced on the next use. Unheard, its error would end the process.
  return pool.on("error", ignore);
}

export class Connection {
  readonly pool: Pool;
  readonly #owned: boolean;
  readonly #mode: OpenMode;
  #closed = false;

  private constructor(pool: Pool, owned: boolean, mode: OpenMode) {
    this.#mode = mode;
    this.pool = pool;
    this.#owned = owned;
  }

  static async open(location: string | PostgresPool, mode: OpenMode): Promise<Connection> {
    const owned = typeof location === "string";
    return new Connection(owned ? await createPool(location) : (location as Pool), owned, mode);
  }

  /** This connection, for work that writes. */
  get writer(): Connection {
    if (this.#mode === "read") throw new InvalidInputError('The store is open in mode "read". Open it for writing.');
    return this;
  }

  /** One attempt, for work that must not be repeated unseen. */
  once<Result>(work: (query: Query) => Promise<Result>): Promise<Result> {
    return this.#withClient(work).catch((error: unknown) => Promise.reject(storeError(error)));
  }

  /** Repeats `work` through an outage, so it must be safe to repeat after a commit whose answer was lost. */
  retrying<Result>(work: (query: Query) => Promise<Result>): Promise<Result> {
    return persist(() => this.#withClient(work), passes, 250);
  }

  readonly query: Query = (text, values, rowMode) => this.retrying((query) => query(text, values, rowMode));

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    if (this.#owned) await this.pool.end();
  }

  async #withClient<Result>(work: (query: Query) => Promise<Result>): Promise<Result> {
    if (this.#closed) throw new ClosedError("The store is closed. Open it again to use it.");
    const client: PoolClient = await this.pool.connect();
    client.on("error", ignore);
    let failed = true;
    try {
      const result = await work(async (text, values, rowMode) => {
        return (await client.query({ text, values, rowMode, types } as QueryConfig)).rows;
      });
      failed = false;
      return result;
    } finally {
      // Closing the connection also rolls back whatever the failure left open.
      if (!failed) client.off("error", ignore);
      client.release(failed);
    }
  }
}

/** The server ends a transaction that a frozen process left open, which would otherwise hold its locks. */
export async function inTransaction<Result>(query: Query, work: () => Promise<Result>): Promise<Result> {
  await query("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5s'");
  const result = await work();
  await query("COMMIT");
  return result;
}
