import { readFileSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { createLoom } from "loom-runtime";
import { expect, test } from "vitest";
import { freshStore } from "../support/stores.ts";
import { child, everything } from "./flows.fixture.ts";

// The dump is what format 1 wrote. It must never be made again: a change that breaks it needs a migration.
test("an execution that was parked in a store of format 1 resumes with all that it had", async () => {
  const store = await freshStore("sqlite");
  new Sqlite(store).exec(readFileSync(new URL("store-1.sql", import.meta.url), "utf8")).close();
  const loom = await createLoom({ store, flows: [everything, child] });
  const [chance, key] = [
    [0.747034228654897, "dfa11673-5e4e-4502-830e-5c1f66ae659f", 1798911509701],
    "9a1eb999-af3c-42d7-be33-10066f9d05d6",
  ];
  expect(await loom.result("parked")).toStrictEqual({
    pinned: { n: 1 },
    choice: "a",
    value: new Map([[1n, [new Date(5), Buffer.from("hi"), "\0\ud83d"]]]),
    code: "E_NO",
    slept: undefined,
    child: 2,
    chance,
    payload: "unread",
    key,
  });
  await loom.close();
});
