/**
 * Dumps what this release stores, and what it then finds there, for the tests of all later releases. Run it once
 * for each new store format. It needs `sqlite3` and `pg_dump`, and never replaces a dump.
 *
 *   npx tsx test/formats/dump.ts
 */

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FORMAT_VERSION } from "../../src/log/format.ts";
import { startPostgres } from "../support/postgres-server.ts";
import { leave, pickUp } from "./app.fixture.ts";

const output = (program: string, ...args: string[]): string => execFileSync(program, args, { encoding: "utf8" });

function dumpSqlite(path: string): string {
  const pragmas = ["application_id", "user_version"].map(
    (name) => `PRAGMA ${name} = ${output("sqlite3", path, `PRAGMA ${name}`).trim()};\n`,
  );
  return pragmas.join("") + output("sqlite3", path, ".dump");
}

/** Without comments, and the commands that only psql knows. */
function dumpPostgres(url: string): string {
  return output("pg_dump", "--schema=loom", "--inserts", "--no-owner", url).replace(/^(--.*|\\.*|)\n/gm, "");
}

const folder = mkdtempSync(join(tmpdir(), "loom-dump-"));
const server = await startPostgres();
try {
  for (const [kind, store, dump] of [
    ["sqlite", join(folder, "loom.db"), dumpSqlite],
    ["postgres", server.url, dumpPostgres],
  ] as const) {
    const write = (ending: string, text: string): void =>
      writeFileSync(new URL(`${kind}-${FORMAT_VERSION}.${ending}`, import.meta.url), text, { flag: "wx" });
    await leave(store);
    write("sql", dump(store));
    write("json", `${JSON.stringify(await pickUp(store), null, 2)}\n`);
  }
} finally {
  server.stop();
  rmSync(folder, { recursive: true });
}
