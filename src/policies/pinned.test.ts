import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { freshStore, STORE_KINDS } from "../../test/support/stores.ts";
import { createLoom, defineFlow } from "../index.ts";
import { decideWithPolicy, seededRandom, trajectories } from "../learning/index.ts";
import { fixed, pinnedPolicy, promotePolicy, stableBucketPolicy, trainPolicy, uniform } from "./index.ts";
import { changed, drawnShares, SLOPED, simulatedLog } from "./logs.fixture.ts";

const ABC = ["a", "b", "c"];
const QUALITY = { a: 0.2, b: 0.6, c: 0.8 };
const log = simulatedLog({ rows: 6000, actions: ABC, context: () => ({}), chance: (_, action) => QUALITY[action] });
const close = (values, digits = 9) => values.map((value) => expect.closeTo(value, digits));

const route = defineFlow("route", async (ctx, { wait = false }) => {
  const policy = await pinnedPolicy(ctx, "route", { fallback: fixed("a"), floor: 0 });
  const action = await decideWithPolicy(ctx, "route", policy, {}, ABC);
  if (wait) await ctx.waitFor("go");
  return { action, by: policy.id };
});

async function open(store = ":memory:", options = {}) {
  const loom = await createLoom({ store, flows: [route], ...options });
  onTestFinished(() => loom.close());
  return loom;
}

describe.each(STORE_KINDS)("on %s", (kind) => {
  test("a promotion reaches another worker, and a rollback undoes it", async () => {
    const store = await freshStore(kind);
    const worker = await open(store);
    const operator = await open(store, { flows: [] });
    const served = async () => (await worker.run(route, {})).action;
    expect(await served()).toBe("a");

    const { pin, report } = await promotePolicy(operator, "route", fixed("b"), { log, by: "nightly" });
    expect(pin).toMatchObject({ revision: 1, by: "nightly", at: expect.any(Number) });
    expect(pin.manifest).toMatchObject({ floor: 0.05, evidence: { liftInterval: report.liftInterval } });
    await expect.poll(served).toBe("b");
    await operator.rollback("route");
    await expect.poll(served).toBe("a");
  });

  test("an old execution replays unchanged after a re-pin", async () => {
    const store = await freshStore(kind);
    const first = await open(store);
    await promotePolicy(first, "route", fixed("b"), { log });
    const { id } = await first.start(route, { wait: true });
    await expect.poll(async () => (await first.status(id)).status).toBe("waiting");
    await first.close();

    const second = await open(store);
    await promotePolicy(second, "route", fixed("c"), { log });
    await second.signal(id, "go");
    expect(await second.result(id)).toEqual({ action: "b", by: "always:b" });
    expect(await second.run(route, {})).toEqual({ action: "c", by: "always:c" });
  });
});

describe("promotePolicy", () => {
  test("pins nothing on a refusal", async () => {
    const loom = await open();
    const { verdict, pin } = await promotePolicy(loom, "route", fixed("a"), { log });
    expect([verdict.ok, pin, await loom.pins()]).toEqual([false, undefined, []]);
  });

  test("demands that a candidate beat the current pin, and not just the log", async () => {
    const loom = await open();
    const promote = (action, options) => promotePolicy(loom, "route", fixed(action), { log, ...options });
    await promote("c");
    expect(await promote("b")).toMatchObject({ verdict: { ok: false }, report: { baseline: { id: "always:c" } } });
    expect((await promote("c")).verdict.ok).toBe(false);
    await expect(promote("b", { evaluation: { baseline: fixed("a") } })).rejects.toThrow(/no other baseline/);
    await loom.rollback("route");
    expect((await promote("b")).pin.revision).toBe(3);
  });

  test("gives way to a pin that was made while it evaluated", async () => {
    const loom = await open();
    const onProgress = () => promotePolicy(loom, "route", fixed("c"), { log });
    const slower = promotePolicy(loom, "route", fixed("b"), { log, evaluation: { onProgress } });
    await expect(slower).rejects.toMatchObject({ code: "PIN_CONFLICT" });
    expect((await loom.pins()).map(({ manifest }) => manifest.policy.id)).toEqual(["always:c"]);
  });

  test("judges a candidate with its floor", async () => {
    const { report } = await promotePolicy(await open(), "route", fixed("c"), { log, floor: 0.5 });
    expect(report.estimatedValue).toBeCloseTo(0.5 * 0.8 + (0.5 * 1.6) / 3, 1.6);
  });

  test.each([true, false])("leaves out the training rows (times: %s)", async (timed) => {
    const rows = changed(simulatedLog(SLOPED), (_, n) => (timed ? { at: n } : {}));
    const { policy } = await trainPolicy(rows, { id: "learned" });
    const { report, pin } = await promotePolicy(await open(), "route", policy, { log: rows });
    expect([report.evaluated, pin.manifest.artifact]).toEqual([2000, policy.toJSON()]);
  });

  test("pins a policy whose training rows are too many to go with it", async () => {
    const [row] = simulatedLog(SLOPED);
    const rows = [
      ...simulatedLog(SLOPED),
      { executionId: "long", steps: Array(760_000).fill({ ...row.steps[0], reward: undefined }) },
      row,
    ];
    const { policy } = await trainPolicy(rows, { id: "learned", holdOut: 0 });
    const { pin } = await promotePolicy(await open(), "route", policy, { log: simulatedLog({ ...SLOPED, seed: 2 }) });
    expect(JSON.stringify(pin).length).toBeLessThan(5000);
    const served = await pinnedPolicy({ pinned: async () => pin.manifest }, "route", { fallback: uniform(), floor: 0 });
    expect([served.version, served.select({ x: 1 }, ["a", "b"]).action]).toEqual([policy.version, "b"]);
  });

  test("will not replace a pin that it cannot compare with", async () => {
    const loom = await open();
    await loom.pin("route", { model: "b" });
    await expect(promotePolicy(loom, "route", fixed("c"), { log })).rejects.toThrow(/cannot be loaded/);
  });
});

describe("pinnedPolicy", () => {
  async function serving(options, change = (manifest) => manifest) {
    const { pin } = await promotePolicy(await open(), "route", fixed("c"), { log, floor: 0.3 });
    const manifest = change(pin.manifest);
    return pinnedPolicy({ pinned: async () => manifest }, "route", { fallback: fixed("a"), ...options });
  }

  test.each([
    [{}, [0.1, 0.1, 0.8]],
    [{ floor: 0 }, [0, 0, 1]],
    [{ canary: 0.1 }, [0.73, 0.1, 0.17]],
    [{ canary: 0 }, [0.95 + 0.05 / 3, 0.05 / 3, 0.05 / 3]],
    [{ canary: 0.4, floor: 0, fallback: stableBucketPolicy({ id: "split" }) }, [0.2, 0.2, 0.6]],
  ])("states and draws the odds of mixture %#", async (options, odds) => {
    const policy = await serving(options);
    expect(policy.select({}, ABC, { unit: "u", random: Math.random }).probabilities).toEqual(close(odds));
    expect(drawnShares(policy, {}, ABC)).toEqual(close(odds, 1.6));
  });

  test("keeps a unit on its side of the canary", async () => {
    const policy = await serving({ canary: 0.5, floor: 0 });
    const sides = () =>
      Array.from({ length: 50 }, (_, n) => policy.select({}, ABC, { unit: `u${n}`, random: Math.random }).action);
    expect(sides()).toEqual(sides());
  });

  test("logs the mixture's odds in a flow", async () => {
    const flow = defineFlow("f", async (ctx) =>
      decideWithPolicy(ctx, "route", await pinnedPolicy(ctx, "route", { fallback: uniform(), canary: 0.5 }), {}, ABC),
    );
    const loom = await open(":memory:", { flows: [flow] });
    await promotePolicy(loom, "route", fixed("c"), { log });
    await loom.run(flow);
    const steps = [];
    for await (const trajectory of trajectories(loom.events())) steps.push(...trajectory.steps);
    expect(steps).toMatchObject([{ probabilities: close([0.175, 0.175, 0.65]), policy: { id: "always:c" } }]);
  });

  test("serves the fallback, with a warning, when the pin is from a newer release", async () => {
    const warned = once(process, "warning");
    const policy = await serving({ floor: 0 }, (manifest) => ({ ...manifest, artifact: { loomPolicy: 2 } }));
    expect([policy.id, policy.select({}, ABC).action]).toEqual(["always:a", "a"]);
    expect(await warned).toMatchObject([{ code: "LOOM_PIN_UNUSABLE", message: expect.stringMatching(/Upgrade/) }]);
  });

  test("serves the fallback when the pin's action is no longer offered", async () => {
    expect((await serving({ floor: 0 })).select({}, ["b", "a"]).probabilities).toEqual([0, 1]);
  });

  test("a fallback that states only its own propensity serves, and its log weighs every action fairly", async () => {
    const select = (_context, _actions, draw) =>
      draw.random() < 0.7 ? { action: "a", propensity: 0.7 } : { action: "b", propensity: 0.3 };
    const policy = await serving({ fallback: { id: "own", version: "1", select }, canary: 0.5 });
    const random = seededRandom(1);
    const weights = { a: 0, b: 0, c: 0 };
    for (let n = 0; n < 50_000; n++) {
      const { action, propensity } = policy.select({}, ABC, { random });
      weights[action] += 1 / propensity / 50_000;
    }
    expect(Object.values(weights)).toEqual(close([1, 1, 1], 1.2));
  });

  test("with no pin and no floor, a fallback that states no odds is given none", async () => {
    const fallback = { id: "own", version: "1", select: () => ({ action: "a" }) };
    const policy = await pinnedPolicy({ pinned: async () => undefined }, "route", { fallback, floor: 0 });
    expect(policy.select({}, ABC)).toEqual({ action: "a" });
  });
});
