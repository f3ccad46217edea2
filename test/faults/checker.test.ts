import { expect, test } from "vitest";
import { freshStore } from "../support/stores.ts";
import { check, type Evidence } from "./checker.ts";
import { fleetOn } from "./fresh-fleet.ts";
import { runStorm } from "./storm.ts";

const history = (evidence, id = "errand-2") => evidence.stored.get(id).events;
const find = (evidence, type) => history(evidence).find((event) => event.type === type);
const run = (evidence) =>
  evidence.witnessed.find(({ execution, step }) => execution === "errand-2" && step === "first");
const rerun = (evidence) => ({ ...run(evidence), value: "another" });
const drop = (type) => (evidence) => history(evidence).splice(history(evidence).indexOf(find(evidence, type)), 1);

const DAMAGE: [string, (evidence: Evidence) => unknown][] = [
  ["lost its acknowledged start", (evidence) => evidence.stored.delete("errand-2")],
  ["lost its acknowledged signal", drop("signal.received")],
  ["lost its acknowledged outcome", drop("outcome.recorded")],
  ["has no result", drop("execution.completed")],
  ["has a gap in its history", drop("wait.answered")],
  ["records execution.completed twice", (evidence) => history(evidence).push(find(evidence, "execution.completed"))],
  ["gave a caller another result", (evidence) => find(evidence, "execution.completed").fields.result++],
  ["step first acted on another route", (evidence) => find(evidence, "decision.recorded").fields.choice++],
  ["step first has a value that no run returned", (evidence) => find(evidence, "step.completed").fields.value++],
  ["step first changed its key", (evidence) => evidence.witnessed.unshift({ ...rerun(evidence), idempotencyKey: "" })],
  ["step first ran again after the run that was recorded", (evidence) => evidence.witnessed.push(rerun(evidence))],
  [
    "step first ran again after the run that was recorded",
    (evidence) => evidence.witnessed.push({ thawed: run(evidence).pid }, rerun(evidence), rerun(evidence)),
  ],
];

test("the checker passes a quiet run, and finds each kind of damage done to it", async () => {
  const quiet = await runStorm(fleetOn(await freshStore("sqlite")), { executions: 4, workers: 1, lanes: 4 });
  expect(check(quiet)).toEqual({ violations: [], interruptedRuns: 0, frozenRuns: 0 });
  for (const [violation, damage] of DAMAGE) {
    const evidence = structuredClone(quiet);
    damage(evidence);
    expect(check(evidence).violations).toContain(`errand-2 ${violation}`);
  }
});
