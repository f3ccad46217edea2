import { expect, onTestFinished, test } from "vitest";
import { startPostgres } from "../support/postgres-server.ts";
import { freshStore } from "../support/stores.ts";
import { check } from "./checker.ts";
import { fleetOn } from "./fresh-fleet.ts";
import { runStorm, type StormPlan } from "./storm.ts";

async function expectToWeather(store: string, plan: StormPlan) {
  const record = await runStorm(fleetOn(store), plan);
  const { violations, interruptedRuns } = check(record);
  expect(violations).toEqual([]);
  expect(record.acknowledged.filter(({ of }) => of === "outcome")).toHaveLength(plan.executions);
  // Otherwise the faults missed, and the run shows nothing.
  expect(interruptedRuns).toBeGreaterThan(0);
}

test("a lone SQLite worker that is killed at random moments loses and repeats nothing", async () => {
  await expectToWeather(await freshStore("sqlite"), { executions: 600, workers: 1, lanes: 40, kills: 8 });
});

test("three SQLite workers weather kills and a freeze", async () => {
  const plan = { executions: 600, workers: 3, lanes: 60, leaseMs: 800, kills: 6, freezes: 1 };
  await expectToWeather(await freshStore("sqlite"), plan);
});

test("three Postgres workers weather kills, a freeze and a crash of the database", async () => {
  const server = await startPostgres();
  onTestFinished(server.stop);
  const plan = { executions: 600, workers: 3, lanes: 60, leaseMs: 800, kills: 6, freezes: 1 };
  await expectToWeather(server.url, { ...plan, disrupt: server.restart });
});
