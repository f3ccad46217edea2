import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { freshStore, STORE_KINDS } from "../support/stores.ts";
import { check } from "./checker.ts";
import { fleetOn } from "./fresh-fleet.ts";
import { readStored } from "./stored.ts";
import { runStorm } from "./storm.ts";

describe.each(STORE_KINDS)("on %s", (kind) => {
  test("eight processes can start together on an empty database", async () => {
    const fleet = fleetOn(await freshStore(kind));
    const workers = Array.from({ length: 8 }, () => fleet.spawn());
    await Promise.all(workers.map((worker) => worker.call("ready")));
    // By the later rounds each has loaded its driver, so they arrive closer together.
    for (const store of [fleet.store, await freshStore(kind), await freshStore(kind)]) {
      const work = workers.map(async (worker, n) => {
        await fleet.open({ store }, worker);
        await worker.call("run", "chore", `chore-${n}`, null);
        await worker.call("close");
        return worker.call("errors");
      });
      expect((await Promise.all(work)).flat()).toEqual([]);
      expect([...(await readStored(store)).values()].map(({ status }) => status)).toEqual(Array(8).fill("completed"));
    }
  });

  test("an id started from two processes at once runs once, and both get its result", async () => {
    const fleet = fleetOn(await freshStore(kind));
    const workers = await Promise.all([fleet.open(), fleet.open()]);
    const ids = Array.from({ length: 200 }, (_, n) => `errand-${n}`);
    const [ours, theirs] = await Promise.all(
      workers.map((worker) => Promise.all(ids.map((id) => worker.call("run", "errand", id, "plain")))),
    );
    expect(ours).toEqual(theirs);
    for (const step of ["first", "left", "right", "last"]) {
      const executions = fleet.runsOf(step).map(({ execution }) => execution);
      expect(executions.sort()).toEqual(ids.toSorted());
    }
  });
});

test("no busy error escapes from processes that share a SQLite file, even while another program locks it", async () => {
  const fleet = fleetOn(await freshStore("sqlite"));
  const holdTheLock = async () => {
    const other = new Sqlite(fleet.store, { timeout: 30_000 }).exec("BEGIN IMMEDIATE");
    await sleep(1000);
    other.close();
  };
  const record = await runStorm(fleet, { executions: 400, workers: 4, lanes: 80, disrupt: holdTheLock });
  expect(record.errors).toEqual([]);
  expect(check(record)).toEqual({ violations: [], interruptedRuns: 0, frozenRuns: 0 });
});
