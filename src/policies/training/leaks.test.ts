import { describe, expect, test } from "vitest";
import { evaluatePolicy, promotionGate, seededRandom } from "../../learning/index.ts";
import { loadPolicy, stableBucketPolicy, trainPolicy, uniform } from "../index.ts";
import { changed, SLOPED, simulatedLog } from "../logs.fixture.ts";

describe("units that return", () => {
  /** Some of the 400 customers pay and some do not, whatever they are shown, unless `gain` favours "b". */
  function visits(logger, seed, gain = 0) {
    const random = seededRandom(seed);
    const chances = Array.from({ length: 400 }, () => (random() < 0.5 ? 0.1 : 0.9));
    return Array.from({ length: 6000 }, (_, at) => {
      const customer = Math.floor(random() * 400);
      const [unit, actions] = [`u${customer}`, ["a", "b"]];
      const choice = logger.select({}, actions, { unit, random });
      const reward = Number(random() < chances[customer] + (choice.action === "b" ? gain : -gain));
      return {
        executionId: `e${at}`,
        unit,
        steps: [{ decisionId: "d", at, context: { unit }, actions, ...choice, reward }],
      };
    });
  }

  test.each([1, 2, 3, 4])("and keep their action do not get a useless policy promoted (seed %i)", async (seed) => {
    const log = visits(stableBucketPolicy({ id: `s${seed}` }), seed);
    const { policy, heldOut, heldOutBy } = await trainPolicy(log, { id: "t" });
    const report = await evaluatePolicy(log, loadPolicy(JSON.parse(JSON.stringify(policy))));
    expect([heldOutBy, report.evaluated, promotionGate(report).ok]).toEqual(["unit", heldOut, false]);
    expect(report.units).toBeLessThan(250);
  });

  test("and keep their action still get a better policy promoted, and only with their units named", async () => {
    const log = changed(visits(stableBucketPolicy({ id: "s" }), 1, 0.7), () => ({ context: {} }));
    const { policy } = await trainPolicy(log, { id: "t" });
    expect(promotionGate(await evaluatePolicy(log, policy)).ok).toBe(true);
    const nameless = log.map((row) => ({ ...row, unit: undefined }));
    expect((await evaluatePolicy(nameless, policy)).evaluated).toBe(0);
  });

  test("and draw afresh are split by time", async () => {
    expect((await trainPolicy(visits(uniform(), 1), { id: "t" })).heldOutBy).toBe("time");
  });
});

describe("screenFields", () => {
  const screened = async (log) => (await trainPolicy(log, { id: "t", screenFields: true })).hindsightFields;
  const actions = ["a", "b", "c", "d"];
  const clicks = simulatedLog({ rows: 20_000, actions, context: SLOPED.context, chance: () => 0.01 });
  const price = (action) => 10 * 3 ** actions.indexOf(action);

  test.each([
    ["what was bought", ({ action, reward }) => (reward ? `sku-${action}` : undefined)],
    ["revenue", ({ action, reward, context }) => reward * price(action) * (1 + context.x)],
    ["a second name for the reward", ({ reward }) => (reward ? "yes" : "no")],
    ["the action's latency", ({ action, context }) => price(action) * (1 + context.x)],
  ])("leaves out %s", async (_, late) => {
    expect(await screened(changed(clicks, (step) => ({ context: { ...step.context, late: late(step) } })))).toEqual([
      "late",
    ]);
  });

  test("leaves out a graded reward in other units", async () => {
    const log = changed(clicks, ({ context: { x } }) => ({ reward: x, context: { stars: 1 + 4 * x } }));
    expect(await screened(log)).toEqual(["stars"]);
  });

  test("keeps fields that decide the best action, or that a logger with true propensities followed", async () => {
    const random = seededRandom(3);
    const log = changed(clicks, () => {
      const topic = Math.floor(random() * 4);
      const place = random() < 0.9 ? topic : Math.floor(random() * 4);
      const step = { action: actions[place], propensity: place === topic ? 0.925 : 0.025 };
      return { ...step, reward: topic / 4 + place / 16, context: { topic: `t${topic}` } };
    });
    expect([await screened(log), await screened(simulatedLog(SLOPED))]).toEqual([[], []]);
  });

  test("blames no field for wrong propensities", async () => {
    expect(await screened(changed(clicks, () => ({ propensity: 0.1 })))).toEqual([]);
  });
});
