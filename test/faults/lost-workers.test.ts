import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/index.ts";
import { freshStore, STORE_KINDS, scratchFolder } from "../support/stores.ts";
import type { Fleet } from "./fleet.ts";
import { fleetOn } from "./fresh-fleet.ts";
import { readStored } from "./stored.ts";

const leaseMs = 300;

/** A worker that the flow kills, perhaps before it can say that it has opened. */
function doomedWorker(fleet: Fleet) {
  const worker = fleet.spawn();
  fleet.open({ leaseMs, suffers: "SIGKILL" }, worker).catch(() => {});
  return worker;
}

describe.each(STORE_KINDS)("on %s", (kind) => {
  // While its successor has written nothing, the tip is as the frozen worker left it and only the epoch refuses it.
  test.each(["before", "after"])("a worker that thaws %s its successor writes is refused", async (when) => {
    const fleet = fleetOn(await freshStore(kind));
    const gate = join(scratchFolder(), "gate");
    const frozen = await fleet.open({ leaseMs, suffers: "SIGSTOP" });
    const itsAnswer = frozen.call("run", "pair", "p", 0).catch((error) => error.code);
    await expect.poll(() => fleet.runsOf("first")).toHaveLength(1);
    const successor = await fleet.open({ leaseMs: 3000, waitsFor: gate });
    await expect.poll(() => fleet.runsOf("first")).toHaveLength(2);
    if (when === "before") {
      frozen.process.kill("SIGCONT");
      await frozen.call("close");
    }
    writeFileSync(gate, "");
    const result = await successor.call("result", "p");
    frozen.process.kill("SIGCONT");

    expect(await itsAnswer).toBe(when === "before" ? "CLOSED" : result);
    const first = fleet.runsOf("first")[1].value;
    expect(fleet.runsOf("last")).toMatchObject([{ pid: successor.process.pid, saw: { first }, value: result }]);
    const { events } = (await readStored(fleet.store)).get("p");
    expect(events.slice(1).map(({ fields }) => fields.value ?? fields.result)).toEqual([first, result, result]);
  });

  test("workers' deaths do not use up a step's retries", async () => {
    const fleet = fleetOn(await freshStore(kind));
    const client = await fleet.open({ worker: false });
    await client.call("start", "pair", "p", 1);
    for (let deaths = 0; deaths < 3; deaths++) await doomedWorker(fleet).exited;
    await fleet.open({ leaseMs: 1500 });

    expect(await client.call("result", "p")).toBe(fleet.runsOf("last")[0].value);
    const runs = fleet.runsOf("first");
    expect(runs.map(({ attempt }) => attempt)).toEqual([1, 1, 1, 1, 2]);
    expect(new Set(runs.map(({ idempotencyKey }) => idempotencyKey)).size).toBe(1);
  });

  test("a flow that kills its workers is halted, and can be retried once it is fixed", async () => {
    const fleet = fleetOn(await freshStore(kind));
    const client = await fleet.open({ worker: false });
    await client.call("start", "pair", "p", 0);
    for (let deaths = 0; deaths < LIMITS.crashes; deaths++) await doomedWorker(fleet).exited;
    const spared = doomedWorker(fleet);

    await expect(client.call("result", "p")).rejects.toMatchObject({ code: "EXECUTION_HALTED" });
    expect(await spared.call("run", "chore", "bystander", null)).toBeTypeOf("string");
    expect(fleet.runsOf("first")).toHaveLength(LIMITS.crashes);
    await spared.call("close");
    await fleet.open();
    await client.call("retry", "p");
    expect(await client.call("result", "p")).toBe(fleet.runsOf("last")[0].value);
  });
});
