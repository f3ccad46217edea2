import { describe, expect, test } from "vitest";
import { BETTER, NO_BETTER, NO_BETTER_THAN_BASELINE } from "../../bench/gate-scenarios.ts";
import { median, promotedShare, rowsToPromote } from "../../bench/gate-simulation.ts";
import { evaluatePolicy, policyManifest, promotionGate, readManifest } from "./index.ts";
import { always, mixture, simulatedLog } from "./logs.fixture.ts";

const clearWin = { rows: 3000, mu: [0.5, 0.5], q: [0.3, 0.6] };
const reportOn = (world, options, candidate = always("b")) =>
  evaluatePolicy(simulatedLog({ ...clearWin, ...world }), candidate, options);

describe("promotionGate", () => {
  test("promotes a clear win", async () => {
    expect(promotionGate(await reportOn({}))).toEqual({ ok: true, reasons: [] });
  });

  test.each([
    ["an empty log", { rows: 0 }, "No step could be evaluated"],
    ["a short log", { rows: 999 }, "Log 1 more"],
    ["few effective samples", { rows: 1000, mu: [0.95, 0.05] }, "and the gate needs 100."],
    ["a logger that never explored", { mu: [0, 1] }, "never explored"],
    ["wrong propensities", { drawn: [0.4, 0.6] }, "propensities are wrong"],
    ["wrong propensities, the other way", { drawn: [0.6, 0.4] }, "propensities are wrong"],
    [
      "rewards that go missing by action",
      { change: (step, random) => (step.action === "b" && random() < 0.1 ? { reward: undefined } : {}) },
      "missing by action",
    ],
    ["rewards out of range", { change: (step) => ({ reward: step.reward * 5 }) }, "Set rewardRange"],
    ["a worse candidate", { q: [0.6, 0.3] }, "more steps will not help"],
    ["a lift that is not yet sure", { q: [0.3, 0.33] }, "more steps would show it"],
  ])("refuses %s, and says what to change", async (_name, world, reason) => {
    expect(promotionGate(await reportOn(world))).toEqual({
      ok: false,
      reasons: expect.arrayContaining([expect.stringContaining(reason)]),
    });
  });

  test("does not promise that more steps will cure choices that are never logged", async () => {
    const report = await reportOn({ mu: [0.5, 0.5, 0], q: [0.3, 0.6, 0] }, {}, mixture([0, 0.5, 0.5]));
    expect(promotionGate(report).reasons).toEqual([expect.stringContaining("tries them more often")]);
  });

  test("does not count the steps that a hair's breadth would need", async () => {
    const report = await reportOn({});
    expect(promotionGate(report, { minLift: report.lift - 1e-5 }).reasons).toEqual([
      expect.stringContaining("so slight"),
    ]);
  });

  test("rewards that go missing at random do not stop it", async () => {
    const change = (_step, random) => (random() < 0.9 ? { reward: undefined } : {});
    expect(promotionGate(await reportOn({ rows: 20_000, change })).ok).toBe(true);
  });

  test("a negative minLift accepts a candidate that is at most that much worse", async () => {
    const report = await reportOn({ rows: 10_000, q: [0.52, 0.48] });
    expect(report.lift).toBeLessThan(0);
    expect([-0.05, -0.01, 0].map((minLift) => promotionGate(report, { minLift }).ok)).toEqual([true, false, false]);
  });

  test("beating the logger is not beating the baseline", async () => {
    const world = { mu: [0.5, 0.25, 0.25], q: [0.1, 0.5, 0.6] };
    expect(promotionGate(await reportOn(world)).ok).toBe(true);
    expect(promotionGate(await reportOn(world, { baseline: always("c") })).reasons.join()).toContain(
      'baseline "always:c"',
    );
  });

  test("refuses bad thresholds, and a report that was not awaited", async () => {
    const pending = reportOn({});
    const report = await pending;
    expect(() => promotionGate(pending)).toThrow("awaited");
    for (const thresholds of [
      { minSteps: Number.NaN },
      { minLift: "0" },
      { minEffectiveSamples: -1 },
      { minStep: 5 },
    ]) {
      expect(() => promotionGate(report, thresholds)).toThrow(Object.keys(thresholds)[0]);
    }
  });
});

describe("in simulated histories with a look every 100 rows", () => {
  test.each([...NO_BETTER, ...NO_BETTER_THAN_BASELINE])(
    "one that is no better is rarely promoted: $name",
    (scenario) => {
      expect(promotedShare(rowsToPromote(scenario, 40, 1))).toBeLessThanOrEqual(0.05);
    },
  );

  test.each(BETTER)("one that is better is promoted soon: $name", (scenario) => {
    expect(median(rowsToPromote(scenario, 100, 1))).toBeLessThanOrEqual(7000);
  });
});

describe("policyManifest", () => {
  test("gives the same bytes for the same inputs, and survives JSON", async () => {
    const options = { promotedAt: 1, artifact: { weights: [1, 2] } };
    const first = policyManifest(always("b"), await reportOn({}), {
      ...options,
      thresholds: { minLift: 0.01, minSteps: 10 },
    });
    const again = policyManifest(always("b"), await reportOn({}), {
      thresholds: { minSteps: 10, minLift: 0.01 },
      ...options,
    });
    expect(JSON.stringify(again)).toBe(JSON.stringify(first));
    expect(readManifest(JSON.parse(JSON.stringify(first)))).toStrictEqual(first);
    expect(first).toMatchObject({ ...options, verdict: { ok: true }, evidence: { evaluated: 3000 } });
  });

  test("records a refusal, and takes no other policy's evidence", async () => {
    const report = await reportOn({ rows: 10 });
    expect(policyManifest(always("b"), report, { promotedAt: 1 }).verdict.ok).toBe(false);
    expect(() => policyManifest(always("a"), report, { promotedAt: 1 })).toThrow("no evidence for");
    expect(() => policyManifest(always("b"), report)).toThrow("promotedAt");
  });

  test("a newer format, and what is no manifest, are refused", () => {
    expect(() => readManifest({ format: 2 })).toThrow("Upgrade");
    expect(() => readManifest({ format: 1 })).toThrow("not a policy manifest");
  });
});
