import { createLoom, defineFlow } from "loom-runtime";
import { describe, expect, onTestFinished, test } from "vitest";
import { freshStore, STORE_KINDS } from "../../test/support/stores.ts";
import {
  decideWithPolicy,
  evaluatePolicies,
  promotionGate,
  seededRandom,
  summarizeLog,
  trajectories,
} from "./index.ts";
import { AB, always, collect } from "./logs.fixture.ts";

const coin = {
  id: "coin",
  version: "1",
  select: (_context, actions, draw) => ({ action: actions[draw.random() < 0.5 ? 0 : 1], probabilities: [0.5, 0.5] }),
};

async function open(store, ...flows) {
  const loom = await createLoom({ store, flows });
  onTestFinished(() => loom.close());
  return loom;
}

const stepsOf = async (loom, options) =>
  (await collect(trajectories(loom.events(), options))).flatMap(({ steps }) => steps);

describe.each(STORE_KINDS)("on %s", (kind) => {
  test("choices and late rewards promote the better candidate alone", async () => {
    const random = seededRandom(1);
    const flow = defineFlow("route", (ctx, n) =>
      decideWithPolicy(ctx, "route", coin, { n }, AB, { unit: `u${n}`, random }),
    );
    const loom = await open(await freshStore(kind), flow);
    const tickets = Array.from({ length: 1200 }, (_, n) => n);
    const choices = await Promise.all(tickets.map((n) => loom.run(flow, n, { id: `t${n}` })));
    const score = (n) => (choices[n] === "b" ? 0.8 : 0.4);
    await Promise.all(
      tickets.map((n) => loom.recordOutcome(`t${n}`, { decisionId: "route", key: "csat", score: score(n) })),
    );
    const reports = await evaluatePolicies(trajectories(loom.events()), AB.map(always));
    expect(reports[1]).toMatchObject({ evaluated: 1200, units: 1200, estimatedValue: expect.closeTo(0.8, 9) });
    expect(reports.map((report) => promotionGate(report).ok)).toEqual([false, true]);
    expect((await summarizeLog(loom.events())).decisions).toMatchObject([
      { name: "route", steps: 1200, failingChecks: [] },
    ]);
  });

  test("a parent's reward reaches its child, a superseding score counts, and a fork does not", async () => {
    const child = defineFlow("child", (ctx) => decideWithPolicy(ctx, "pick", coin, { who: "child" }, AB));
    const parent = defineFlow("parent", async (ctx) => {
      await decideWithPolicy(ctx, "pick", coin, { who: "parent" }, AB);
      await ctx.child(child);
      return 0.4;
    });
    const loom = await open(await freshStore(kind), parent, child);
    await loom.run(parent, undefined, { id: "p" });
    await loom.result((await loom.fork("p", { override: { pick: "b" } })).id);
    const terminalReward = (ending) => ending.result;
    expect(await stepsOf(loom, { terminalReward })).toMatchObject([{ reward: 0.4 }, { reward: 0.4 }]);
    await loom.recordOutcome("p", { key: "csat", score: 0 });
    await loom.recordOutcome("p", { key: "csat", score: 1, supersede: true });
    await loom.compact({ olderThan: 0 });
    expect(await stepsOf(loom, { discount: 0.5 })).toMatchObject([
      { context: { who: "parent" }, propensity: 0.5, reward: 0.5 },
      { context: { who: "child" }, propensity: 0.5, reward: 1 },
    ]);
  });
});

test("a policy that now throws does not break an old replay, and the decision counts once", async () => {
  const store = await freshStore("sqlite");
  const flowWith = (policy, send) =>
    defineFlow("route", async (ctx) => {
      const choice = await decideWithPolicy(ctx, "route", policy, {}, AB);
      return ctx.step("send", () => send(choice));
    });
  const fail = () => {
    throw new Error("broken");
  };
  const before = flowWith(always("b"), fail);
  const first = await open(store, before);
  await expect(first.run(before, undefined, { id: "x" })).rejects.toThrow("broken");
  await first.close();
  const second = await open(
    store,
    flowWith({ id: "new", version: "2", select: fail }, (choice) => choice),
  );
  await second.retry("x");
  expect(await second.result("x")).toBe("b");
  expect(await stepsOf(second)).toMatchObject([{ action: "b", policy: { id: "always:b" } }]);
});

test("no propensity is invented for a silent policy or an overridden choice", async () => {
  const silent = { id: "silent", version: "1", select: () => ({ action: "a" }) };
  const flow = defineFlow("route", (ctx, loud) => decideWithPolicy(ctx, "route", loud ? coin : silent, {}, AB));
  const loom = await open(":memory:", flow);
  await loom.run(flow, false);
  await loom.run(flow, true, { override: { route: "b" } });
  expect((await stepsOf(loom)).map(({ action, propensity }) => [action, propensity])).toEqual([
    ["a", undefined],
    ["b", undefined],
  ]);
});

test.each([
  [always("z"), AB, 'action "z" is not one of'],
  [{ ...coin, select: () => ({ action: "a", propensity: 0 }) }, AB, "propensity must be above 0"],
  [coin, ["a", "b", "c"], "one entry for each of the 3 actions"],
  [coin, ["a", "a"], "distinct actions"],
  [undefined, AB, "must be { id, version, select"],
])("an unusable choice is refused and not logged: %#", async (policy, actions, problem) => {
  const flow = defineFlow("route", (ctx) => decideWithPolicy(ctx, "route", policy, {}, actions));
  const loom = await open(":memory:", flow);
  await expect(loom.run(flow)).rejects.toThrow(problem);
  expect(await stepsOf(loom)).toEqual([]);
});
