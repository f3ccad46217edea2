import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createEvaluator, evaluatePolicies, evaluatePolicy } from "./index.ts";
import { AB, ABC, always, logOf, mixture, simulatedLog } from "./logs.fixture.ts";

const three = logOf(
  { action: "a", propensity: 0.5, reward: 1 },
  { action: "a", propensity: 0.25, reward: 0 },
  { action: "b", propensity: 0.5, reward: 0.5 },
);
const log = simulatedLog({ rows: 4000, mu: [0.5, 0.25, 0.25], q: [0.3, 0.6, 0.3] });
const coin = {
  id: "coin",
  version: "1",
  select: (_context, actions, draw) => ({ action: actions[draw.random() < 0.5 ? 0 : 1], propensity: 0.5 }),
};

describe("estimates", () => {
  test("match arithmetic on three rows", async () => {
    expect(await evaluatePolicy(three, always("a"), { rewardModel: () => 0.5 })).toMatchObject({
      evaluated: 3,
      agreement: 2 / 3,
      loggedValue: 0.5,
      estimator: "snips",
      estimatedValue: 2 / 6,
      estimates: { ips: 2 / 3, snips: 2 / 6, doublyRobust: (1.5 + 2 * 0.5 - 4 * 0.5) / 3 },
      lift: 2 / 6 - 0.5,
      effectiveSampleSize: 36 / 20,
      meanWeight: 2,
      maxWeight: 4,
    });
  });

  test("clipping caps the weights of the estimates, and is reported", async () => {
    const report = await evaluatePolicy(three, always("a"), { clipWeight: 3 });
    expect(report).toMatchObject({ estimatedValue: 2 / 5, clipped: 1, maxWeight: 4 });
    expect(report.warnings.join()).toContain("Clipped the weight of 1 step to 3");
  });

  test("the built-in reward model predicts each row from earlier rows alone", async () => {
    const pi = [0.2, 0.7, 0.1];
    const seen = [];
    let total = 0;
    for (const { action, propensity, reward } of log.slice(0, 200).map(({ steps }) => steps[0])) {
      const sum = (rows) => rows.reduce((all, row) => all + row.reward, 0);
      const overall = seen.length > 0 ? sum(seen) / seen.length : 0.5;
      const q = ABC.map((each) => seen.filter((row) => row.action === each)).map(
        (rows) => (sum(rows) + overall) / (rows.length + 1),
      );
      const j = ABC.indexOf(action);
      total += pi.reduce((all, p, i) => all + p * q[i], 0) + (pi[j] / propensity) * (reward - q[j]);
      seen.push({ action, reward });
    }
    const { estimates } = await evaluatePolicy(log.slice(0, 200), mixture(pi));
    expect(estimates.doublyRobust).toBeCloseTo(total / 200, 12);
  });

  test("rewardRange moves and scales the interval", async () => {
    const dollars = log.map((row) => ({ ...row, steps: [{ ...row.steps[0], reward: row.steps[0].reward * 50 - 10 }] }));
    const { liftInterval } = await evaluatePolicy(log, always("b"));
    const scaled = await evaluatePolicy(dollars, always("b"), { rewardRange: [-10, 40] });
    expect(scaled.liftInterval.lower).toBeCloseTo(liftInterval.lower * 50, 9);
    expect(await evaluatePolicy(dollars, always("b"))).not.toHaveProperty("liftInterval");
  });

  test("a unit counts once, however often it returns", async () => {
    const once = log.map((row, i) => ({ ...row, unit: `u${i}` }));
    const [single, repeated] = await Promise.all(
      [once, [...once, ...once, ...once]].map((rows) => evaluatePolicy(rows, always("b"))),
    );
    expect(repeated).toMatchObject({ evaluated: 12_000, units: 4000, liftInterval: single.liftInterval });
  });

  test("a baseline replaces the logger as the reference", async () => {
    const { lift, liftInterval, baseline } = await evaluatePolicy(log, always("c"), { baseline: always("b") });
    expect(baseline).toEqual({ id: "always:b", version: "1", estimatedValue: expect.closeTo(0.6, 1) });
    expect(lift).toBeCloseTo(-0.3, 1);
    expect(liftInterval.lower).toBeLessThan(-0.3);
    expect(liftInterval.upper).toBeGreaterThan(-0.3);
    expect(liftInterval.upper).toBeLessThan(0);
  });

  test("actions may be objects, and are matched by value", async () => {
    const rows = logOf(
      { actions: [{ n: 1, m: 1 }, { n: 2 }], action: { n: 1, m: 1 }, reward: 1 },
      { actions: [{ n: 2 }, { m: 1, n: 1 }], action: { m: 1, n: 1 }, reward: 0 },
    );
    expect(await evaluatePolicy(rows, always({ n: 1, m: 1 }))).toMatchObject({
      estimatedValue: 0.5,
      rewardCoverage: [{ steps: 2 }],
    });
  });

  test("past the listed actions, every step still counts", async () => {
    const rows = logOf(
      ...Array.from({ length: 10_050 }, (_, n) => ({ actions: ["a", `x${n}`], action: `x${n}`, reward: 1 })),
    );
    const report = await evaluatePolicy(rows, mixture([0.5, 0.5]));
    expect(report.estimates).toEqual({ ips: 1, snips: 1, doublyRobust: expect.closeTo(1, 2) });
    expect(report.warnings.join()).toContain("first 10000 distinct actions");
  });
});

describe("caveats", () => {
  test("each skipped step is counted and explained", async () => {
    const rows = logOf(
      {},
      { action: "b", reward: 1, context: undefined },
      { propensity: undefined },
      { actions: ["a"] },
      { actions: [] },
    );
    const report = await evaluatePolicy(rows, always("b"));
    expect(report.skipped).toEqual({ inTraining: 0, noAlternatives: 1, singleAction: 1, noPropensity: 1, noReward: 1 });
    expect(report.rewardCoverage).toEqual([
      { action: "a", steps: 1, rewarded: 0, coverage: 0 },
      { action: "b", steps: 1, rewarded: 1, coverage: 1 },
    ]);
    expect(report.warnings.join()).toMatch(/no alternatives.*single action.*no propensity.*no reward.*No context/);
  });

  test.each([
    ["an empty log", [], "No step could be evaluated"],
    ["a logger that never explored", logOf({ propensity: 1, reward: 1 }), "never explored"],
    ["a candidate that never agrees", logOf({ action: "b", reward: 1 }), "takes none of the logged actions"],
  ])("%s gives no estimate, and no zero", async (_name, rows, warning) => {
    const report = await evaluatePolicy(rows, always("a"));
    expect([report.estimator, report.estimates]).toEqual(["none", {}]);
    for (const figure of ["estimatedValue", "lift", "liftInterval"]) expect(report).not.toHaveProperty(figure);
    expect(report.warnings.join()).toContain(warning);
  });

  test("choices that the logger never made are measured", async () => {
    const rows = simulatedLog({ rows: 100, mu: [0.5, 0.5, 0], q: [1, 1, 1] });
    const report = await evaluatePolicy(rows, mixture([0.75, 0, 0.25]), { clipWeight: Infinity });
    expect(report.unsupported).toBe(0.25);
    expect(report).toStrictEqual(JSON.parse(JSON.stringify(report)));
  });

  test("no policy is scored on what may have trained it, or its baseline", async () => {
    const rows = logOf({ at: 5, reward: 1 }, { reward: 1 }, { at: 6, reward: 0 });
    const trained = { ...always("a"), trainedUntil: 5 };
    const byContent = { ...always("a"), trainedOn: () => (step) => step.reward === 1 };
    const expected = { evaluated: 1, estimatedValue: 0, skipped: { inTraining: 2 } };
    expect(await evaluatePolicy(rows, trained)).toMatchObject(expected);
    expect(await evaluatePolicy(rows, byContent)).toMatchObject(expected);
    expect(await evaluatePolicy(rows, always("a"), { baseline: trained })).toMatchObject(expected);
  });
});

describe("one pass", () => {
  test("draws are seeded, and carry the unit", async () => {
    const [first, again, other] = await Promise.all([0, 0, 1].map((seed) => evaluatePolicy(log, coin, { seed })));
    expect(again).toEqual(first);
    expect(other.estimatedValue).not.toBe(first.estimatedValue);
    expect(first.warnings.join()).toContain("one draw a step");
    const sticky = { ...coin, select: (_context, _actions, draw) => ({ action: draw.unit }) };
    expect((await evaluatePolicy(logOf({ unit: "a", reward: 1 }, { unit: "b", reward: 1 }), sticky)).agreement).toBe(
      0.5,
    );
  });

  test("several candidates share alpha, and change nothing else for each other", async () => {
    const [, together] = await evaluatePolicies(log, [coin, coin, always("b")]);
    expect(together).toEqual(await evaluatePolicy(log, coin, { comparisons: 3 }));
    expect(together.liftInterval.lower).toBeLessThan((await evaluatePolicy(log, coin)).liftInterval.lower);
  });

  test("arrays, streams, pages and an evaluator that is read on the way agree", async () => {
    const expected = await evaluatePolicy(log, coin);
    const stream = (async function* () {
      yield* log;
    })();
    expect(await evaluatePolicy(stream, coin)).toEqual(expected);
    expect(await evaluatePolicy({ pages: () => [log.slice(0, 7), [], log.slice(7)] }, coin)).toEqual(expected);
    const evaluator = createEvaluator([coin]);
    for (const row of log) {
      evaluator.add(row);
      if (evaluator.steps % 100 === 0) evaluator.reports();
    }
    expect(evaluator.reports()).toEqual([expected]);
  });

  test("it stops when its signal aborts", async () => {
    const controller = new AbortController();
    const progress = [];
    const onProgress = ({ steps }) => progress.push(steps) && controller.abort();
    await expect(evaluatePolicy(log, coin, { signal: controller.signal, onProgress })).rejects.toThrow("aborted");
    expect(progress).toEqual([2048]);
  });

  test("fresh, frozen and refilled arrays give one result", async () => {
    const shapes = [[0.5, 0.5, ...Array(8).fill(0)], [0.25, 0.25, 0.5, ...Array(7).fill(0)], Array(10).fill(0.1)];
    const orders = [[..."abcdefghij"], [..."bacdefghji"]];
    const rows = fc.array(fc.tuple(fc.nat(1), fc.nat(2), fc.nat(2), fc.nat(1), fc.nat(1)), { minLength: 1 });
    const ways = [
      () => (items) => [...items],
      () => (items) => Object.freeze(items),
      (buffer = []) =>
        (items) =>
          Object.assign(buffer, items),
    ];
    const property = fc.property(rows, (picks) => {
      const [fresh, ...others] = ways.map((way) => {
        const [forActions, forLogger, forCandidate] = [way(), way(), way()];
        const select = ({ pi }) => ({ action: "b", probabilities: forCandidate(shapes[pi]) });
        const evaluator = createEvaluator([{ id: "p", version: "1", select }]);
        for (const [order, mu, pi, taken, reward] of picks) {
          const step = {
            actions: forActions(orders[order]),
            probabilities: forLogger(shapes[mu]),
            propensity: undefined,
          };
          evaluator.add(logOf({ ...step, action: AB[taken], context: { pi }, reward })[0]);
        }
        return evaluator.reports();
      });
      const ips = picks.map(
        ([order, mu, pi, taken, reward]) => (shapes[pi][order ^ taken] / shapes[mu][order ^ taken]) * reward,
      );
      expect(fresh[0].estimates.ips).toBeCloseTo(ips.reduce((a, b) => a + b) / picks.length, 12);
      expect(others).toEqual([fresh, fresh]);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("bad input", () => {
  test.each([
    [{ propensity: 0 }, "propensity must be above 0"],
    [{ propensity: 1.5 }, "propensity must be above 0"],
    [{ propensity: "0.5" }, "propensity must be above 0"],
    [{ probabilities: [0.5, 0.6] }, "probabilities must sum to 1"],
    [{ probabilities: [1] }, "probabilities must have one entry for each"],
    [{ probabilities: [0.9, 0.1] }, "propensity is 0.5, but"],
    [{ probabilities: [0, 1], propensity: undefined }, "probabilities give the chosen action"],
    [{ action: "z" }, 'action "z" is not one of'],
    [{ actions: undefined }, "actions must be an array"],
    [{ reward: Number.NaN }, "reward must be a finite number"],
    [{ reward: null }, "reward must be a finite number"],
  ])("a step with %o is refused by its row", async (step, problem) => {
    await expect(evaluatePolicy(logOf({ reward: 1 }, step), always("a"))).rejects.toMatchObject({
      code: "INVALID_INPUT",
      message: expect.stringContaining(`"row 2": ${problem}`),
    });
  });

  test.each([
    [() => ({ action: "z" }), "is not one of"],
    [() => ({ action: "a", probabilities: [0.9, 0.9] }), "must sum to 1"],
    [() => "a", "must return { action }"],
    [async () => ({ action: "a" }), "must return { action } at once"],
    [(context) => context.user.plan, 'policy "p" threw'],
  ])("a faulty candidate is named: %#", async (select, problem) => {
    await expect(evaluatePolicy(three, { id: "p", version: "1", select })).rejects.toThrow(problem);
  });

  test.each([
    { clipWeight: 0 },
    { alpha: 1 },
    { rewardRange: [1, 0] },
    { comparisons: 0 },
    { seed: 0.5 },
    { baseline: {} },
    { rewardModel: () => Number.NaN },
    { clip: 10 },
  ])("%o is refused by name", (options) =>
    expect(evaluatePolicy(three, always("a"), options)).rejects.toThrow(Object.keys(options)[0]),
  );

  test("events in place of trajectories are pointed to trajectories()", async () => {
    await expect(evaluatePolicy([{ type: "decision.recorded" }], always("a"))).rejects.toThrow("trajectories()");
  });
});

test("probabilities that were refused are refused again", () => {
  const evaluator = createEvaluator([always("a")]);
  const [row] = logOf({ propensity: undefined, probabilities: [0.5, 0.4], reward: 1 });
  expect(() => evaluator.add(row)).toThrow(/sum to 1/);
  expect(() => evaluator.add(row)).toThrow(/sum to 1/);
});
