import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { freshStore, scratchFolder, sql } from "../support/stores.ts";
import { type Acknowledgement, check } from "./checker.ts";
import { fleetOn } from "./fresh-fleet.ts";
import { readStored } from "./stored.ts";
import { readWitness } from "./witness.ts";

const UNAVAILABLE = { code: "STORE_UNAVAILABLE" };

test("SQLite acknowledges nothing that a full file could not take, and goes on once there is room", async () => {
  const fleet = fleetOn(await freshStore("sqlite"));
  const cramped = await fleet.open({}, fleet.spawn(2000));
  const acknowledged: Acknowledgement[] = [];
  const fill = async (lane: number) => {
    for (let n = 0; n < 1000; n++) {
      const execution = `errand-${lane}-${n}`;
      acknowledged.push({ execution, of: "start", value: await cramped.call("start", "errand", execution, "plain") });
      acknowledged.push({ execution, of: "result", value: await cramped.call("result", execution) });
      acknowledged.push({ execution, of: "outcome", value: await cramped.call("reward", execution) });
    }
  };
  await Promise.all([0, 1, 2, 3].map((lane) => expect(fill(lane)).rejects.toMatchObject(UNAVAILABLE)));
  expect(acknowledged.map(({ of }) => of)).toContain("outcome");
  await cramped.kill();

  const roomy = await fleet.open();
  for (const id of (await readStored(fleet.store)).keys()) await roomy.call("result", id);
  const evidence = { acknowledged, witnessed: readWitness(fleet.witness), stored: await readStored(fleet.store) };
  expect(check(evidence).violations).toEqual([]);
});

// The triggers are deferred, so every statement succeeds and it is the commit that fails.
const FILL_DISK = `
  CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
  CREATE CONSTRAINT TRIGGER no_room AFTER INSERT ON loom.events INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION no_room();
  CREATE CONSTRAINT TRIGGER no_room AFTER INSERT ON loom.inbox INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION no_room()`;

test("Postgres acknowledges nothing while its disk is full, and the same worker goes on once there is room", async () => {
  const fleet = fleetOn(await freshStore("postgres"));
  const gate = join(scratchFolder(), "gate");
  const leaseMs = 1500;
  const worker = await fleet.open({ waitsFor: gate, leaseMs });
  await worker.call("run", "errand", "done", "plain");
  await worker.call("start", "errand", "parked", "waits");
  await expect.poll(() => worker.call("status", "parked")).toBe("waiting");
  const midway = expect(worker.call("run", "pair", "midway", 0)).rejects.toMatchObject(UNAVAILABLE);
  const runs = (step: string, id: string) => fleet.runsOf(step).filter(({ execution }) => execution === id);
  await expect.poll(() => runs("first", "midway")).toHaveLength(1);

  await sql(fleet.store, FILL_DISK);
  const filledAt = Date.now();
  writeFileSync(gate, "");
  await midway;
  await expect(worker.call("start", "errand", "new", "plain")).rejects.toMatchObject(UNAVAILABLE);
  await expect(worker.call("signal", "parked")).rejects.toMatchObject(UNAVAILABLE);
  await expect(worker.call("reward", "done")).rejects.toMatchObject(UNAVAILABLE);
  expect([...runs("last", "midway"), ...runs("first", "new")]).toEqual([]);
  // Each try repeats an effect whose result cannot be kept, so there is at most one in each lease.
  await sleep(700);
  expect(runs("first", "midway").length).toBeLessThanOrEqual(1 + (Date.now() - filledAt) / leaseMs);

  await sql(fleet.store, "DROP FUNCTION no_room CASCADE");
  expect(await worker.call("signal", "parked")).toEqual({ accepted: true });
  expect(await worker.call("reward", "done")).toEqual({ appended: true });
  await expect.poll(() => worker.call("status", "midway")).toBe("completed");
  await worker.call("result", "parked");
  const stored = await readStored(fleet.store);
  expect([...stored.keys()]).toEqual(["done", "parked", "midway"]);
  expect(check({ acknowledged: [], witnessed: readWitness(fleet.witness), stored }).violations).toEqual([]);
});
