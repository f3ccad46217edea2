import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { stableBucketPolicy } from "loom-runtime/policies";
import { expect, onTestFinished, test } from "vitest";
import { FROM_SOURCE } from "../../test/support/processes.ts";
import { runTrial } from "./trial.ts";

test("the program names tabs, and says why two other looks name none", async () => {
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [
    ...FROM_SOURCE,
    `${import.meta.dirname}/main.ts`,
  ]);
  expect(stderr).toBe("");
  expect(stdout).toContain("Rewards recorded: 200\nSummaries that a second ledger reads the same: 200");
  expect(stdout).toMatch(/SNIPS[\s\S]*│ tabs [\s\S]*│ flat /);
  expect(stdout).toContain("Gate for a small trial: tabs\n");
  expect(stdout).toMatch(/Default gate: no winner\n {2}- .*1,?000/);
  expect(stdout).toMatch(/Logged by UCB: no winner\n[\s\S]*deterministic/);
  expect(stdout).toContain("Propensities under epsilon-greedy: flat 0.1, tabs 0.9");
});

test("each turn has an owner, one decision and one reward from the pipeline, and no user's id is stored", async () => {
  const { loom } = await runTrial(stableBucketPolicy({ id: "home" }));
  onTestFinished(() => loom.close());
  const events = [];
  for await (const event of loom.events()) events.push(event);
  const all = (type) => events.filter((event) => event.type === type);
  const units = all("decision.recorded").map(({ unit }) => unit);
  expect(new Set(units).size).toBe(200);
  expect(all("execution.started").map(({ principal }) => principal.id)).toEqual(units);
  expect(all("outcome.recorded").map(({ by, decisionId }) => [by.id, decisionId])).toEqual(
    Array(200).fill(["reward-pipeline", "variant"]),
  );
  let stored = "";
  for (const prefix of ["execution/", "link/", "seen/", "vote"]) {
    const before = stored;
    for await (const page of loom.store.scan({ prefix })) stored += JSON.stringify(page);
    expect(stored).not.toBe(before);
  }
  expect(stored).not.toMatch(/user-\d+\b/);
});
