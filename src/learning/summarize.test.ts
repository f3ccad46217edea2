import fc from "fast-check";
import { expect, test } from "vitest";
import { summarizeLog, summarizeTrajectories } from "./index.ts";
import { decided, eventsOf, logOf, scored, simulatedLog } from "./logs.fixture.ts";

const world = { rows: 5000, mu: [0.5, 0.25, 0.25], q: [0.3, 0.3, 0.3] };
const failing = async (log) => (await summarizeTrajectories(log)).decisions[0].failingChecks;

test("counts each decision name by action and by policy", async () => {
  const events = eventsOf({
    x: [decided("route"), decided("route#2", { choice: "b" }), decided("tone"), scored("route", 1)],
    y: [decided("route", { policy: { id: "coin", version: "2", propensity: 0.5 } }), scored("route", 0)],
  });
  const { steps, decisions } = await summarizeLog(events);
  expect(steps).toBe(4);
  expect(decisions[0]).toMatchObject({ name: "route", steps: 3, evaluable: 2, outcomes: ["csat"], failingChecks: [] });
  expect(decisions[0].actions).toStrictEqual([
    { action: "a", steps: 2, rewarded: 2, coverage: 1, meanReward: 0.5, share: 2 / 3 },
    { action: "b", steps: 1, rewarded: 0, coverage: 0, share: 1 / 3 },
  ]);
  expect(decisions[0].policies).toEqual([
    { id: "coin", version: "1", steps: 2 },
    { id: "coin", version: "2", steps: 1 },
  ]);
  expect(decisions[1]).toMatchObject({ name: "tone", failingChecks: [{ check: "rewards" }] });
});

test("shows no mean of several outcome keys until one is chosen", async () => {
  const events = eventsOf({ x: [decided("d"), scored("d", 1), scored("d", 250, { key: "ms" })] });
  const [mixed] = (await summarizeLog(events)).decisions;
  expect(mixed).toMatchObject({ outcomes: ["csat", "ms"], failingChecks: [{ check: "rewards" }] });
  expect(JSON.stringify(mixed)).not.toContain("meanReward");
  expect((await summarizeLog(events, { outcome: "csat" })).decisions[0].meanReward).toBe(1);
});

test.each([
  ["weights", { drawn: [0.4, 0.35, 0.25] }, 'more often for ["b"] and less often for ["a"]'],
  ["weights", { drawn: [0.4, 0.35, 0.25], change: () => ({ probabilities: undefined }) }, 'more often for ["b"]'],
  [
    "missingRewards",
    { change: (step, random) => (step.action === "c" && random() < 0.2 ? { reward: undefined } : {}) },
    'more often for ["c"]',
  ],
  ["explored", { mu: [1, 0, 0] }, "never explored"],
  ["propensities", { change: () => ({ propensity: undefined, probabilities: undefined }) }, "5,000 steps"],
  ["rewardRange", { change: () => ({ reward: 3 }) }, "Set rewardRange"],
])("finds a failing %s check", async (check, change, words) => {
  expect(await failing(simulatedLog({ ...world, ...change }))).toEqual([
    { check, message: expect.stringContaining(words) },
  ]);
});

test("finds nothing wrong with sound logs, sticky units and sparse rewards included", async () => {
  for (let seed = 0; seed < 10; seed++) {
    const change = (_step, random) => (random() < 0.9 ? { reward: undefined } : {});
    const units = simulatedLog({ ...world, rows: 50, seed }).map((row, i) => ({ ...row, unit: `u${i}` }));
    expect(await failing(simulatedLog({ ...world, seed, change }))).toEqual([]);
    expect(await failing(Array(100).fill(units).flat())).toEqual([]);
  }
});

test("a timeline holds every step in its period, in any order of times", async () => {
  const times = fc.array(fc.integer({ min: -(2 ** 40), max: 2 ** 42 }), { minLength: 1 });
  const property = fc.asyncProperty(times, fc.integer({ min: 2, max: 50 }), async (all, periods) => {
    const { decisions } = await summarizeTrajectories(logOf(...all.map((at) => ({ at }))), { periods });
    const [{ periodMs, actions }] = decisions;
    const { timeline } = actions[0];
    expect(timeline.length).toBeLessThanOrEqual(periods);
    expect(timeline.reduce((total, { steps }) => total + steps, 0)).toBe(all.length);
    for (const { from, steps } of timeline)
      expect(all.filter((at) => at >= from && at < from + periodMs)).toHaveLength(steps);
  });
  await fc.assert(property, { seed: 1 });
});
