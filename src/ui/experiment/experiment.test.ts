import { describe, expect, onTestFinished, test, vi } from "vitest";
import { freshStore, STORE_KINDS } from "../../../test/support/stores.ts";
import { createLoom, defineFlow, executionAccessPolicy, openStore } from "../../index.ts";
import { fixed, stableBucketPolicy } from "../../policies/index.ts";
import {
  ada,
  batchOf,
  bob,
  click,
  exposure,
  otherKey,
  outcome,
  post,
  pseudonymKey,
  rate,
  testLoom,
  testStore,
  viewerOf,
} from "../host.fixture.ts";
import {
  DecisionLinks,
  ExperimentConflictError,
  ExperimentNotFoundError,
  experiment,
  experimentReport,
  listExperiments,
} from "../index.ts";

const DAY = 86_400_000;
const options = { name: "layout", variants: ["flat", "tabs"], outcomes: ["approved"], pseudonymKey };
const nodes = ["chart", "table"];
const layoutOn = async (loomOptions, changes) => experiment(await testLoom(loomOptions), { ...options, ...changes });
const crowd = (length) => Array.from({ length }, (_, i) => viewerOf(i));
const served = ({ rows }) => rows.reduce((sum, row) => sum + row.served, 0);

async function visit(layout, viewer, signalsFor) {
  const { variant, view } = await layout.assign(viewer, { nodes });
  expect((await layout.handle(post(batchOf(signalsFor(variant), { view })), viewer)).status).toBe(204);
  return variant;
}

test.each(STORE_KINDS)(
  "goes from visits to a winner under strict access, which a keyless reader sees too (%s)",
  async (kind) => {
    const store = await freshStore(kind);
    const policy = stableBucketPolicy({ id: "split" });
    const layout = await layoutOn(
      { store, access: executionAccessPolicy({ strict: true }) },
      { policy, thresholds: { minSteps: 100 } },
    );
    const glance = nodes.map(exposure);
    const signalsFor = (variant) =>
      variant === "tabs" ? [...glance, click("chart"), rate(4), outcome("approved")] : glance;
    await Promise.all(crowd(200).map((viewer) => visit(layout, viewer, signalsFor)));
    expect((await layout.report()).reasons).toEqual([expect.stringContaining("Settle")]);
    expect((await layout.settle({ olderThan: 0 })).recorded).toHaveLength(200);

    const report = await layout.report();
    expect(report.winner).toBe("tabs");
    expect(report.rows.map((row) => row.report.estimatedValue)).toEqual([expect.closeTo(5 / 6, 9), 0]);

    const readOnly = await openStore(store, { mode: "read" });
    const reader = await createLoom({ store: readOnly, worker: false });
    expect(await listExperiments(reader)).toEqual([
      {
        name: "layout",
        variants: ["flat", "tabs"],
        outcomes: ["approved"],
        weights: { engagement: 1, rating: 2, outcome: 3 },
        thresholds: { minSteps: 100, minLift: 0, minEffectiveSamples: 10 },
        startedAt: expect.any(Number),
      },
    ]);
    expect(await experimentReport(reader, "layout")).toEqual(report);
    await expect(experimentReport(reader, "typo")).rejects.toThrow(ExperimentNotFoundError);
    await reader.close();
    await readOnly.close();
  },
);

describe("a viewer keeps their variant and counts as one unit", () => {
  test("across replicas, contexts, pages and simultaneous first visits", async () => {
    const store = await freshStore("postgres");
    const replicas = [await layoutOn({ store }), await layoutOn({ store })];
    await Promise.all(
      crowd(20).map(async (viewer) => {
        const visits = [0, 1, 2, 3].map((i) =>
          replicas[i % 2].assign(viewer, { nodes: [`page-${i}`], context: { i } }),
        );
        const variants = (await Promise.all(visits)).map(({ variant }) => variant);
        variants.push(
          await visit(replicas[0], viewer, () => [rate(1)]),
          await visit(replicas[1], viewer, () => [rate(5)]),
        );
        expect(new Set(variants).size).toBe(1);
      }),
    );
    await replicas[0].settle({ olderThan: 0 });
    const { rows } = await replicas[1].report();
    expect(rows[0].report).toMatchObject({ evaluated: 20, units: 20, loggedValue: expect.closeTo(2 / 6, 9) });
  });

  test("after their reward is settled", async () => {
    const layout = await layoutOn();
    const variant = await visit(layout, ada, () => [rate(1)]);
    await layout.settle({ olderThan: 0 });
    expect(await visit(layout, ada, () => [rate(5)])).toBe(variant);
    expect((await layout.settle({ olderThan: 0 })).recorded).toEqual([]);
    expect([(await layout.summary(ada)).rating, served(await layout.report())]).toEqual([0, 1]);
  });

  test("through a rotation of the key, and dropping the old key is refused", async () => {
    const store = await testStore();
    const before = await layoutOn({ store });
    const assigned = await before.assign(ada, { nodes });
    await visit(before, ada, () => [rate(1)]);
    const rotated = await layoutOn({ store }, { pseudonymKey: otherKey, previousKeys: [pseudonymKey] });
    expect(await rotated.assign(ada, { nodes })).toEqual(assigned);
    await visit(rotated, ada, () => [rate(5)]);
    expect(await rotated.summary(ada)).toMatchObject({ viewers: 1, rating: 1 });
    await expect((await layoutOn({ store }, { pseudonymKey: otherKey })).assign(ada)).rejects.toThrow(/previousKeys/);
  });
});

test("the same id in another tenant or another experiment is another unit", async () => {
  const loom = await testLoom();
  const [layout, longer] = [experiment(loom, options), experiment(loom, { ...options, name: "layout-2" })];
  await Promise.all([layout.assign(ada), layout.assign(viewerOf("ada", "umbra")), longer.assign(ada)]);
  expect([served(await layout.report()), served(await longer.report())]).toEqual([2, 1]);
});

test("experiments on one Loom may share an endpoint, and each keeps its own outcomes", async () => {
  const loom = await testLoom();
  const layout = experiment(loom, options);
  const copy = experiment(loom, { ...options, name: "copy", outcomes: ["paid"] });
  await layout.assign(ada);
  const { view } = await copy.assign(ada);
  await layout.handle(post(batchOf([outcome("paid")], { view })), ada);
  expect([(await layout.summary(ada)).viewers, (await copy.summary(ada)).outcomes]).toEqual([0, { paid: 1 }]);
  expect((await layout.handle(post(null), ada)).status).toBe(400);

  const elsewhere = await layoutOn({ store: loom.store });
  await elsewhere.handle(post(batchOf([rate(5)], { view })), ada);
  expect([(await layout.summary(ada)).viewers, (await copy.summary(ada)).rating]).toEqual([0, undefined]);
});

test("defining an experiment again, as a hot reload does, keeps its viewers and takes the new policy", async () => {
  const loom = await testLoom();
  const before = experiment(loom, { ...options, policy: fixed("flat") });
  await visit(before, ada, () => [rate(1)]);
  const after = experiment(loom, { ...options, policy: fixed("tabs") });
  expect([await visit(after, ada, () => [rate(5)]), await visit(after, bob, () => [rate(5)])]).toEqual([
    "flat",
    "tabs",
  ]);
  expect(await before.summary(ada)).toMatchObject({ viewers: 1, rating: 1 });
});

test("defining it again with other settings is refused at once, and leaves the first at work", async () => {
  const loom = await testLoom();
  const layout = experiment(loom, options);
  for (const change of [{ variants: ["flat", "grid"] }, { outcomes: [] }, { weights: { outcome: 5 } }]) {
    expect(() => experiment(loom, { ...options, ...change })).toThrow(ExperimentConflictError);
  }
  await visit(layout, ada, () => [outcome("approved")]);
  expect((await layout.summary(ada)).outcomeRate).toBe(1);
});

test("a viewer who comes back 200 times can still rate", async () => {
  const layout = await layoutOn();
  for (let visits = 0; visits < 200; visits++) await visit(layout, ada, () => nodes.map(exposure));
  await visit(layout, ada, () => [exposure("chart"), click("chart")]);
  await visit(layout, ada, () => [rate(4), outcome("approved")]);
  expect((await layout.settle({ olderThan: 0 })).recorded).toMatchObject([{ score: expect.closeTo(5 / 6, 9) }]);
});

test("a planner's settler on the same store does not meet an experiment's decisions", async () => {
  const store = await testStore();
  await (await layoutOn({ store })).assign(ada, { nodes });
  const links = new DecisionLinks({ store, visibleTo: "everyone" });
  expect((await links.decisions({ olderThan: 0 }).next()).done).toBe(true);
});

test("only a viewer who was served a view can vote on it, on its nodes, until erased", async () => {
  const layout = await layoutOn();
  const { variant, view } = await layout.assign(ada, { nodes: (chosen) => [`${chosen}-chart`] });
  const send = (viewer, signals) => layout.handle(post(batchOf(signals, { view })), viewer);
  await layout.assign(bob, { nodes });
  await send(bob, [rate(1)]);
  expect((await layout.summary(bob)).viewers).toBe(0);
  await send(ada, [exposure(`${variant}-chart`), click(`${variant}-chart`), exposure("other")]);
  await layout.erase(ada);
  await send(ada, [rate(1)]);
  expect(await layout.summary(ada)).toMatchObject({ viewers: 1, engagement: 1, raters: { viewers: 0 } });
});

test("settles those old enough, scores a silent viewer 0, and does not go back over old ground", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  try {
    const layout = await layoutOn({ worker: false });
    await layout.assign(ada);
    vi.setSystemTime(Date.now() + DAY);
    await visit(layout, bob, () => [outcome("approved")]);
    vi.setSystemTime(Date.now() + DAY / 2);
    expect((await layout.settle({ olderThan: DAY })).recorded).toMatchObject([{ score: 0 }]);
    vi.setSystemTime(Date.now() + DAY);
    expect(await layout.settle({ olderThan: DAY })).toMatchObject({ recorded: [{ score: 0.75 }], alreadySettled: [] });
  } finally {
    vi.useRealTimers();
  }
});

test("a deferred viewer is settled by a later call, however much later", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  try {
    const loom = await testLoom({ worker: false });
    const layout = experiment(loom, options);
    await layout.assign(ada);
    vi.setSystemTime(Date.now() + DAY);
    vi.spyOn(loom, "recordOutcome").mockRejectedValueOnce(new Error("down"));
    expect((await layout.settle({ olderThan: 0 })).deferred).toHaveLength(1);
    expect((await layout.settle({ olderThan: 0 })).recorded).toHaveLength(1);
  } finally {
    vi.useRealTimers();
  }
});

test("settles more viewers than one page of executions", async () => {
  const layout = await layoutOn();
  await Promise.all(crowd(1100).map((viewer) => layout.assign(viewer)));
  expect((await layout.settle({ olderThan: 0 })).recorded).toHaveLength(1100);
});

test("assigns on a Loom with no worker, and runs none of its other work", async () => {
  const other = defineFlow("other", () => {});
  const loom = await testLoom({ worker: false, flows: [other] });
  const { id } = await loom.start(other);
  const layout = experiment(loom, options);
  const assigned = await Promise.all(crowd(10).map((viewer) => layout.assign(viewer)));
  for (const { variant } of assigned) expect(options.variants).toContain(variant);
  expect((await loom.status(id)).status).toBe("queued");
});

test("a policy that threw once does not lock the viewer out", async () => {
  const select = vi.fn(() => ({ action: "tabs", propensity: 0.5 }));
  select.mockImplementationOnce(() => {
    throw new Error("not loaded");
  });
  const layout = await layoutOn({}, { policy: { id: "p", version: "1", select } });
  await expect(layout.assign(ada, { context: { plan: "pro" } })).rejects.toThrow("not loaded");
  expect((await layout.settle({ olderThan: 0 })).refused).toEqual([]);
  expect((await layout.assign(ada)).variant).toBe("tabs");
  expect(select).toHaveBeenLastCalledWith({ plan: "pro" }, ["flat", "tabs"], expect.anything());
  expect((await layout.settle({ olderThan: 0 })).recorded).toHaveLength(1);
});

test.each([0, 3])("a viewer first served %i days after a failed visit is settled a day after that", async (days) => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const select = vi.fn(() => ({ action: "tabs", propensity: 0.5 }));
  select.mockImplementationOnce(() => {
    throw new Error("not loaded");
  });
  const layout = await layoutOn({ worker: false }, { policy: { id: "p", version: "1", select } });
  const settleAfter = async (ms) => {
    vi.setSystemTime(Date.now() + ms);
    return (await layout.settle({ olderThan: DAY })).recorded;
  };
  await expect(layout.assign(ada)).rejects.toThrow("not loaded");
  await settleAfter((days + 0.75) * DAY);
  await visit(layout, ada, () => [outcome("approved")]);
  expect([await settleAfter(DAY / 2), await settleAfter(DAY)]).toMatchObject([[], [{ score: 0.75 }]]);
});

test("a first visit with bad nodes or a bad context is refused before anything is decided", async () => {
  const layout = await layoutOn();
  await expect(layout.assign(ada, { nodes: ["two words"] })).rejects.toThrow(/nodes/);
  await expect(layout.assign(ada, { context: { since: new Date() } })).rejects.toThrow(/since/);
  expect(served(await layout.report())).toBe(0);
  expect(options.variants).toContain((await layout.assign(ada)).variant);
});

test("a name keeps its variants, outcomes and weights, and may change its thresholds", async () => {
  const store = await testStore();
  await (await layoutOn({ store })).assign(ada);
  for (const change of [{ variants: ["flat", "grid"] }, { outcomes: [] }, { weights: { outcome: 5 } }]) {
    await expect((await layoutOn({ store, worker: false }, change)).assign(bob)).rejects.toThrow(
      ExperimentConflictError,
    );
  }
  await (await layoutOn({ store }, { variants: ["tabs", "flat"], thresholds: { minSteps: 50 } })).assign(bob);
  expect(await listExperiments({ store })).toMatchObject([{ thresholds: { minSteps: 50 } }]);
});

test("a redefined experiment that is refused decides for nobody", async () => {
  const store = await testStore();
  const layout = await layoutOn({ store, worker: false });
  await layout.assign(ada);
  const rogue = await testLoom({ store, worker: false });
  experiment(rogue, { ...options, variants: ["grid", "list"] });
  const [{ flow, version }] = await rogue.list();
  const { id } = await rogue.start(
    defineFlow(flow, () => {}, { version }),
    { unit: "u", context: {} },
  );
  await rogue.drain();
  expect((await rogue.status(id)).status).toBe("queued");
});

test.each([
  { name: "a:b" },
  { variants: ["flat"] },
  { variants: ["flat", "flat"] },
  { pseudonymKey: undefined },
  { policy: {} },
  { thresholds: { minstep: 1 } },
])("refuses %j at once", async (bad) => {
  const loom = await testLoom();
  expect(() => experiment(loom, { ...options, ...bad })).toThrow(expect.objectContaining({ code: "INVALID_INPUT" }));
});
