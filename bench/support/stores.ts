import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import pg from "pg";
import { type PostgresServer, startPostgres } from "../../test/support/postgres-server.ts";

/** Inside the checkout, because the system's temporary folder may be in memory, where fsync costs nothing. */
export const BENCH_FOLDER = fileURLToPath(new URL("../../.loom/bench", import.meta.url));

export async function query(url: string, text: string): Promise<Record<string, string>[]> {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** Makes throwaway stores, which go when the process does. */
export class Stores {
  readonly folder: string;
  #server: PostgresServer | undefined;

  constructor() {
    mkdirSync(BENCH_FOLDER, { recursive: true });
    this.folder = mkdtempSync(join(BENCH_FOLDER, "run-"));
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
    process.once("exit", () => {
      this.#server?.stop();
      rmSync(this.folder, { recursive: true, force: true });
    });
  }

  async server(): Promise<PostgresServer> {
    this.#server ??= await startPostgres();
    return this.#server;
  }

  /** The path of a SQLite file that does not exist yet, or the URL of an empty database. */
  async fresh(kind: string): Promise<string> {
    const name = `bench_${randomUUID().replaceAll("-", "")}`;
    if (kind === "sqlite") return join(this.folder, `${name}.db`);
    const { url } = await this.server();
    await query(url, `CREATE DATABASE ${name}`);
    return url.replace(/postgres$/, name);
  }
}
