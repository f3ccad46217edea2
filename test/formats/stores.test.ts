import { readFileSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { FORMAT_VERSION } from "../../src/log/format.ts";
import { freshStore, STORE_KINDS, sql } from "../support/stores.ts";
import { pickUp } from "./app.fixture.ts";

const read = (file) => readFileSync(new URL(file, import.meta.url), "utf8");
const formats = STORE_KINDS.flatMap((kind) => Array.from({ length: FORMAT_VERSION }, (_, i) => [kind, i + 1]));

// A dump is never made again. A change that breaks one needs a new format and a migration.
test.each(formats)("all that a %s store of format %i held can be picked up", async (kind, format) => {
  const store = await freshStore(kind);
  const dump = read(`${kind}-${format}.sql`);
  if (kind === "sqlite") new Sqlite(store).exec(dump).close();
  else await sql(store, dump);
  expect(await pickUp(store)).toEqual(JSON.parse(read(`${kind}-${format}.json`)));
});
