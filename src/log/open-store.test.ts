import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { expect, test } from "vitest";
import { freshStore, sql } from "../../test/support/stores.ts";
import { openStore } from "./open-store.ts";
import { Database } from "./sqlite/database.ts";

const append = { stream: "a", expectedTip: 0, events: [{ type: "t", at: 1, data: "{}" }] };

test.each([undefined, "", " ", "mysql://host/db", {}])("refuses the location %j", async (location) => {
  await expect(openStore(location)).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

test.each([
  ["not a SQLite file", (path) => writeFileSync(path, "action,reward\n".repeat(100))],
  ["another program's", (path) => new Sqlite(path).exec("CREATE TABLE people (name)").close()],
  [
    "store format 99",
    (path) => new Sqlite(path).exec("PRAGMA application_id = 0x4c6f6f6d; PRAGMA user_version = 99").close(),
  ],
])("leaves untouched a file of which it says %s", async (reason, write) => {
  const path = await freshStore("sqlite");
  write(path);
  const before = readFileSync(path);
  await expect(openStore(path)).rejects.toMatchObject({
    code: "STORE_FORMAT",
    message: expect.stringContaining(reason),
  });
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("SQLite waits for the disk at every commit", async () => {
  const db = await Database.open(await freshStore("sqlite"), "create");
  expect(db.sql("SELECT * FROM pragma_journal_mode, pragma_synchronous").get()).toEqual({
    journal_mode: "wal",
    synchronous: 2,
  });
  db.close();
});

test("reading a SQLite store leaves its folder as it was", async () => {
  const path = await freshStore("sqlite");
  await (await openStore(path)).close();
  const before = readFileSync(path);
  const reader = await openStore(path, { mode: "read" });
  await reader.read("a");
  await reader.close();
  expect(readdirSync(dirname(path))).toEqual(["loom.db"]);
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("SQLite waits out another process's lock without blocking", async () => {
  const path = await freshStore("sqlite");
  const store = await openStore(path);
  const rival = new Sqlite(path).exec("BEGIN IMMEDIATE");
  setTimeout(() => rival.exec("COMMIT").close(), 100);
  expect(await store.append(append)).toBe("appended");
  await store.close();
});

test("Postgres refuses a newer format", async () => {
  const url = await freshStore("postgres");
  await (await openStore(url)).close();
  await sql(url, "UPDATE loom.loom_format SET version = 99");
  await expect(openStore(url)).rejects.toThrow(/store format 99.*Upgrade/);
});

test("Postgres uses the user's pool and schema, and leaves the pool open", async () => {
  const pool = new pg.Pool({ connectionString: await freshStore("postgres"), max: 1 });
  const stores = [await openStore(pool, { schema: "Team-A" }), await openStore(pool)];
  for (const store of stores) expect(await store.append(append)).toBe("appended");
  for (const store of stores) await store.close();
  expect((await pool.query('SELECT name FROM "Team-A".streams')).rows).toEqual([{ name: "a" }]);
  await expect(openStore(pool, { schema: 'a"; DROP TABLE x' })).rejects.toMatchObject({ code: "INVALID_INPUT" });
  await pool.end();
});

test("Postgres commits synchronously where the server's default does not", async () => {
  const url = await freshStore("postgres");
  const store = await openStore(`${url}?options=-c%20synchronous_commit%3Doff`);
  await sql(
    url,
    `CREATE TABLE seen (setting text);
     CREATE FUNCTION look() RETURNS trigger LANGUAGE plpgsql AS
       $$ BEGIN INSERT INTO seen VALUES (current_setting('synchronous_commit')); RETURN NULL; END $$;
     CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON loom.events INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION look()`,
  );
  await store.append(append);
  await store.close();
  expect(await sql(url, "SELECT setting FROM seen")).toEqual([{ setting: "on" }]);
});
