import { expect, test } from "vitest";
import { demonstratedConfidence, demonstrations } from "./index.ts";

const step = (action, reward) => ({ decisionId: "select", actions: ["a", "b"], action, reward, propensity: 0.5 });
const log = [{ executionId: "run", steps: [step("a", 1), step("b", 0.5), step("b", undefined)] }];

async function lessons(options) {
  const steps = [];
  for await (const page of demonstrations(log, options).pages()) steps.push(...page.flatMap((run) => run.steps));
  return steps.map(({ action, reward, propensity }) => `${action} ${reward} ${propensity}`);
}

test("only a well-rewarded choice teaches, for the action taken and against the others, and with no propensity", async () => {
  expect(await lessons()).toEqual(["a 1 undefined", "b 0 undefined"]);
  expect((await lessons({ minReward: 0.5 })).slice(2)).toEqual(["a 0 undefined", "b 1 undefined"]);
});

test("confidence is high only where many good choices agree", async () => {
  const repeat = (count, topic, action, reward = 1) =>
    Array(count).fill({ ...step(action, reward), context: { topic } });
  const routine = [...repeat(9, "routine", "a"), ...repeat(5, "routine", "b", 0)];
  const steps = [...routine, ...repeat(60, "mixed", "a"), ...repeat(39, "mixed", "b"), ...repeat(1, "rare", "a")];
  const confidence = await demonstratedConfidence([{ executionId: "run", steps }]);
  expect(["routine", "mixed", "rare", "new"].map((topic) => confidence({ topic }, "a"))).toEqual([0.9, 0.6, 0.5, 0]);
  expect(confidence({ topic: "routine" }, "b")).toBe(0);
});
