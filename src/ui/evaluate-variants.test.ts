import { expect, test, vi } from "vitest";
import { defineFlow } from "../index.ts";
import { decideWithPolicy, seededRandom } from "../learning/index.ts";
import { uniform } from "../policies/index.ts";
import { testLoom } from "./host.fixture.ts";
import { evaluateVariants } from "./index.ts";

const key = "ui:r:end:abc";
const options = { rewardId: "r" };

/** A simulated log: each variant is drawn alike, and succeeds at its rate. */
function simulate(rates, length, { seed = 1, propensity, from = 0 } = {}) {
  const random = seededRandom(seed);
  const alternatives = Object.keys(rates);
  const policy = { id: "p", version: "1", propensity: propensity ?? 1 / alternatives.length };
  return Array.from({ length }, (_, i) => {
    const choice = alternatives[Math.floor(random() * alternatives.length)];
    const head = { executionId: `e${from + i}`, at: i };
    return [
      {
        ...head,
        seq: 1,
        type: "decision.recorded",
        id: "variant",
        name: "variant",
        choice,
        alternatives,
        policy,
        unit: `u${from + i}`,
      },
      {
        ...head,
        seq: 2,
        type: "outcome.recorded",
        decisionId: "variant",
        key,
        score: Number(random() < rates[choice]),
        by: "host",
      },
    ];
  }).flat();
}
const better = { flat: 0.3, tabs: 0.6 };

test("names the variant that passes the gate, with the rows best first", async () => {
  const { rows, winner, reasons } = await evaluateVariants(simulate(better, 1500), options);
  expect([winner, reasons]).toEqual(["tabs", []]);
  expect(rows.map(({ variant, verdict }) => [variant, verdict.ok])).toEqual([
    ["tabs", true],
    ["flat", false],
  ]);
  expect(rows[0].report).toMatchObject({
    estimator: "snips",
    estimatedValue: expect.closeTo(0.6, 1),
    settings: { comparisons: 2 },
  });
  expect(rows[0].served + rows[1].served).toBe(1500);
});

test("wants 1,000 steps unless a small trial passes its own thresholds", async () => {
  const events = simulate(better, 400);
  const strict = await evaluateVariants(events, options);
  expect(strict.winner).toBeUndefined();
  expect(strict.reasons[0]).toMatch(/^tabs: .*needs 1,000/);
  expect((await evaluateVariants(events, { ...options, thresholds: { minSteps: 100 } })).winner).toBe("tabs");
  expect(
    (await evaluateVariants(events, { ...options, thresholds: { minSteps: 100, minLift: 0.3 } })).winner,
  ).toBeUndefined();
});

test("among five equal variants, at most 5% of histories get a winner", async () => {
  const equal = { a: 0.3, b: 0.3, c: 0.3, d: 0.3, e: 0.3 };
  let winners = 0;
  for (let seed = 0; seed < 60; seed++)
    if ((await evaluateVariants(simulate(equal, 1200, { seed }), options)).winner) winners++;
  expect(winners).toBeLessThanOrEqual(3);
});

test("a deterministic log has no winner unless that is allowed, and then carries a caution", async () => {
  const events = simulate(better, 1500, { propensity: 1 });
  const refused = await evaluateVariants(events, options);
  expect([refused.winner, refused.reasons]).toEqual([undefined, [expect.stringContaining("deterministic")]]);
  const allowed = await evaluateVariants(events, { ...options, allowDeterministicLogging: true });
  expect([allowed.winner, allowed.reasons]).toEqual(["tabs", [expect.stringContaining("deterministic")]]);
});

test("a variant added later is judged on the decisions that offered it", async () => {
  const events = [...simulate(better, 300), ...simulate({ ...better, grid: 0.9 }, 1200, { from: 300 })];
  const { rows, winner } = await evaluateVariants(events, options);
  expect(winner).toBe("grid");
  expect(rows.map(({ report }) => report.evaluated)).toEqual([1200, 1500, 1500]);
});

test("says when there is nothing to judge", async () => {
  expect(await evaluateVariants([], options)).toEqual({
    rows: [],
    reasons: [expect.stringContaining('no decision "variant"')],
  });
  expect((await evaluateVariants(simulate(better, 10), { rewardId: "other" })).reasons).toEqual([
    expect.stringContaining("Settle"),
  ]);
});

test("streams to the same report when the variants are named, shows progress, and can be cancelled", async () => {
  const events = simulate(better, 3000);
  const onProgress = vi.fn();
  const streamed = await evaluateVariants(events.values(), { ...options, variants: ["flat", "tabs"], onProgress });
  expect(streamed).toEqual(await evaluateVariants(events, options));
  expect(onProgress).toHaveBeenLastCalledWith(3000);
  await expect(evaluateVariants(events, { ...options, signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
});

test("counts only this pipeline's stamped outcomes on variant decisions, compacted or not", async () => {
  const turn = defineFlow("turn", async (ctx) => {
    await decideWithPolicy(ctx, "model", uniform(), {}, ["small", "large"], { unit: "other" });
    await decideWithPolicy(ctx, "variant", uniform(), {}, ["flat", "tabs"], { unit: "first" });
    await decideWithPolicy(ctx, "variant", uniform(), {}, ["flat", "tabs"], { unit: "second" });
    await decideWithPolicy(ctx, "variant", uniform(), {}, ["flat", "tabs"]);
    await ctx.step("plan", () => "a tree");
    ctx.outcome({ decisionId: "variant", key: "ui:r:forged:abc", score: 1 });
  });
  const loom = await testLoom({ flows: [turn] });
  await loom.run(turn, undefined, { id: "t" });
  for (const decisionId of ["variant", "variant#2"]) await loom.recordOutcome("t", { decisionId, key, score: 0.25 });
  await loom.recordOutcome("t", { decisionId: "variant", key: "csat", score: 1 });
  await loom.recordOutcome("t", { decisionId: "variant", key: "ui:r2:end:abc", score: 1 });
  await loom.recordOutcome("t", { decisionId: "model", key, score: 1 });
  await loom.recordOutcome("t", { key, score: 1 });

  const report = await evaluateVariants(loom.events(), options);
  expect(report.rows.map(({ variant }) => variant).sort()).toEqual(["flat", "tabs"]);
  expect(report.rows[0].report).toMatchObject({ evaluated: 2, units: 1, loggedValue: 0.25, skipped: { noReward: 1 } });
  await vi.waitFor(async () => expect(await loom.compact({ olderThan: 0 })).toEqual({ compacted: 1 }));
  expect(await evaluateVariants(loom.events(), options)).toEqual(report);
});
