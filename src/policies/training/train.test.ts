import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { choiceProblem, evaluatePolicy, seededRandom } from "../../learning/index.ts";
import { loadPolicy, trainPolicy } from "../index.ts";
import { changed, drawnShares, SLOPED, simulatedLog } from "../logs.fixture.ts";

const AB = ["a", "b"];
const train = (log, options) => trainPolicy(log, { id: "t", ...options });

/** The share of the gap between uniform and optimal that a policy trained on `world` gains on fresh contexts. */
async function recovered(world, options) {
  const { actions = AB, context, chance } = world;
  const { policy } = await train(simulatedLog(world), { holdOut: 0, ...options });
  const random = seededRandom(99);
  let [gained, gap] = [0, 0];
  for (let n = 0; n < 300; n++) {
    const seen = context(random, n);
    const truth = actions.map((action) => chance(seen, action));
    const mean = truth.reduce((sum, value) => sum + value) / truth.length;
    gained += policy.select(seen, actions).probabilities.reduce((sum, p, i) => sum + p * truth[i], 0) - mean;
    gap += Math.max(...truth) - mean;
  }
  return gained / gap;
}

/** "b" is better when a coin that `show` puts in the context came up heads. */
function signalled(show) {
  const heads = new WeakSet();
  const context = (random, n) => {
    const head = random() < 0.5;
    const seen = show(head, random, n);
    if (head) heads.add(seen);
    return seen;
  };
  return { context, chance: (seen, action) => (heads.has(seen) === (action === "b") ? 0.7 : 0.3) };
}

describe.each(["linucb", "thompson"])("%s learns from", (algorithm) => {
  test.each([
    ["a category", (head) => ({ topic: head ? "billing" : "outage" })],
    ["a nested boolean", (head) => ({ user: { flags: { beta: head } } })],
    ["a tiny number", (head, random) => ({ x: (head + random()) * 1e-9 })],
    ["a huge number with an offset", (head, random) => ({ x: 1.7e12 + (head + random()) * 1e4 })],
    ["a number with outliers", (head, random) => ({ x: random() < 0.002 ? 1e300 : head + random() / 2 })],
    ["a numeric code", (head, random) => ({ plan: head ? 2 : random() < 0.5 ? 1 : 3 })],
    ["a missing number", (head, random) => ({ age: head ? null : random() })],
    ["a tag", (head, random) => ({ tags: [random() < 0.5 ? "x" : "y", ...(head ? ["vip", "vip"] : [])] })],
    ["an embedding", (head, random) => ({ vector: [random(), head + random() / 2, random()] })],
    ["keys in any order", (head, random) => (random() < 0.5 ? { head, x: random() } : { x: random(), head })],
    ["ids as values and keys", (head, random) => ({ id: `u${random()}`, seen: { [random()]: 1 }, head })],
  ])("%s", async (_, show) => {
    expect(await recovered(signalled(show), { algorithm })).toBeGreaterThan(0.95);
  });

  test("one field among 200", async () => {
    const context = (random) => Object.fromEntries(["x", ...Array(199).keys()].map((key) => [key, random()]));
    expect(await recovered({ ...SLOPED, context }, { algorithm })).toBeGreaterThan(0.9);
  });

  test("500 actions", async () => {
    const actions = [...Array(500).keys()];
    const context = (random) => ({ group: `g${Math.floor(random() * 4)}`, x: random() });
    const chance = ({ group }, action) => (group === `g${action % 50}` ? 0.8 : 0.2);
    expect(await recovered({ rows: 60_000, actions, context, chance }, { algorithm })).toBeGreaterThan(0.9);
  });
});

test("keeps to maxFeatures, and names the fields it left out", async () => {
  const context = (random) => ({ id: `u${random()}`, same: 1, x: random(), city: `c${Math.floor(random() * 300)}` });
  const training = await train(simulatedLog({ ...SLOPED, context }), { maxFeatures: 20 });
  expect(training).toMatchObject({ features: 20, ignoredFields: ["id", "same"], trained: 2000, heldOut: 2000 });
  expect(training.policy.select({ x: 1, city: "unseen", extra: [{}] }, AB).action).toBe("b");
});

test("a policy trained on a table's columns serves JSON", async () => {
  const { policy } = await train(simulatedLog(signalled((head) => ({ "User.Beta": head ? "TRUE" : "FALSE" }))));
  expect([true, false].map((beta) => policy.select({ user: { beta } }, AB).action)).toEqual(["b", "a"]);
});

test("a new action counts as an average one, so it takes no traffic from a good one", async () => {
  const log = simulatedLog(SLOPED);
  const { policy } = await train(log);
  expect(policy.select({ x: 0.9 }, ["new", "a", "b"]).action).toBe("b");
  expect(policy.select({ x: 0.9 }, ["new", "a"]).action).toBe("new");
  const thompson = (await train(log, { algorithm: "thompson" })).policy;
  const [explored] = thompson.select({ x: 0.9 }, ["new", "a", "b"]).probabilities;
  expect(explored).toBeGreaterThan(0.02);
  expect(explored).toBeLessThan(0.5);
});

test("Thompson sampling draws by the odds that it logs", async () => {
  const { policy } = await train(simulatedLog({ ...SLOPED, rows: 200 }), { algorithm: "thompson" });
  const actions = ["a", "b", "new"];
  const { probabilities } = policy.select({ x: 0.5 }, actions);
  expect(Math.max(...probabilities)).toBeLessThan(0.9);
  expect(drawnShares(policy, { x: 0.5 }, actions)).toEqual(probabilities.map((p) => expect.closeTo(p, 1.7)));
});

test("the rewards' units do not change the choices", async () => {
  const log = simulatedLog(SLOPED);
  const cents = changed(log, ({ reward }) => ({ reward: 500 * reward - 9000 }));
  const [first, second] = await Promise.all([log, cents].map((each) => train(each, { algorithm: "thompson" })));
  const odds = ({ policy }) => policy.select({ x: 0.51 }, AB).probabilities[0];
  expect(odds(second)).toBeCloseTo(odds(first), 3);
});

test("any JSON trains a policy that survives its file and makes sound choices", async () => {
  const context = fc.dictionary(fc.constantFrom("a", "A", "b", "a.b", "__proto__", ""), fc.jsonValue({ maxDepth: 2 }));
  const step = fc.record({ context, action: fc.constantFrom(...AB), reward: fc.constantFrom(0, 1, -2.5, 1e9) });
  const algorithm = fc.constantFrom("linucb", "thompson");
  await fc.assert(
    fc.asyncProperty(
      fc.array(step, { minLength: 1, size: "medium" }),
      context,
      algorithm,
      async (steps, seen, algorithm) => {
        const { policy } = await train([{ executionId: "e", steps: [...steps, ...steps, ...steps] }], { algorithm });
        const { action, propensity, probabilities } = loadPolicy(JSON.parse(JSON.stringify(policy))).select(seen, AB);
        expect(choiceProblem(action, AB, propensity, probabilities)).toBeUndefined();
        expect(probabilities).toEqual(policy.select(seen, AB).probabilities);
      },
    ),
    { seed: 1 },
  );
});

test("a long fit lets timers run, and stops at its signal", async () => {
  const context = (random) => ({ vector: Array.from({ length: 250 }, random) });
  const log = simulatedLog({ rows: 600, actions: [...Array(200).keys()], context, chance: () => 0.5 });
  const stop = new AbortController();
  let passes = 0;
  function* pages() {
    yield log;
    if (++passes === 2) setTimeout(() => stop.abort());
  }
  await expect(train({ pages }, { holdOut: 0, signal: stop.signal })).rejects.toThrow(/aborted/);
  expect(passes).toBe(2);
});

describe("a log with times", () => {
  const log = changed(simulatedLog({ ...SLOPED, rows: 1000 }), (_, n) => ({ at: (n * 7) % 1000 }));

  test("is split by time, whatever its order", async () => {
    const { policy, trained, heldOut } = await train(log, { holdOut: 0.3 });
    expect([trained, heldOut, policy.trainedUntil]).toEqual([700, 300, 699]);
    expect(await evaluatePolicy(log, policy)).toMatchObject({ evaluated: 300, skipped: { inTraining: 700 } });
  });

  test("teaches nothing through its later part", async () => {
    const other = changed(log, ({ at, reward }) => (at >= 500 ? { reward: 1 - reward, context: { x: 9, y: at } } : {}));
    expect((await train(other)).policy.version).toBe((await train(log)).policy.version);
  });

  test("keeps steps of one time together, and still holds some out", async () => {
    expect(await train(changed(log, (_, n) => ({ at: n < 100 ? 1 : 2 })))).toMatchObject({
      trained: 100,
      heldOut: 900,
    });
    expect(await train(changed(log, () => ({ at: 1 })))).toMatchObject({ trained: 500, heldOut: 500 });
  });

  test.each([
    [[450, 500, 50], 450, "time"],
    [[50, 500, 450], 550, "time"],
    [[3, 997], 500, "order"],
    [[997, 3], 500, "order"],
    [[3, 994, 3], 500, "order"],
  ])("of days with %j steps trains on %i, by %s", async (days, trained, heldOutBy) => {
    const dates = days.flatMap((steps, day) => Array(steps).fill(day));
    const daily = changed(log, (_, n) => ({ at: dates[n] }));
    const training = await train(daily);
    expect(training).toMatchObject({ trained, heldOutBy });
    expect((await evaluatePolicy(daily, training.policy)).evaluated).toBe(1000 - trained);
  });
});

test("refuses what it cannot train on, and says why", async () => {
  const log = simulatedLog({ ...SLOPED, rows: 10 });
  await expect(train(changed(log, () => ({ reward: undefined })))).rejects.toThrow(/0 of the log's 10 steps/);
  await expect(train(changed(log, () => ({ reward: Number.NaN })))).rejects.toThrow(/row 0.*finite/);
  await expect(train(changed(log, (_, n) => ({ reward: n * 1e200 })))).rejects.toThrow(/row 1.*finite/);
  await expect(train(log.values())).rejects.toThrow(/reads the log twice/);
  await expect(train(log, { holdout: 0.2 })).rejects.toThrow(/no option "holdout"/);
  await expect(train(log, { holdOut: 20 })).rejects.toThrow(/holdOut must be/);
  await expect(train(log, { algorithm: "ppo" })).rejects.toThrow(/algorithm must be/);
  await expect(train(log, { signal: AbortSignal.abort() })).rejects.toThrow(/aborted/);
  const ids = changed(simulatedLog({ ...SLOPED, rows: 6000 }), (_, n) => ({ action: n }));
  await expect(train(ids)).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
});

test.each([512, 40])(
  "the order of a context's keys changes nothing, with room for %i features",
  async (maxFeatures) => {
    const context = (random) =>
      Object.fromEntries(
        Array.from({ length: 50 }, (_, i) => [`f${i}`, i % 5 ? random() : `v${Math.round(random())}`]),
      );
    const log = simulatedLog({ rows: 300, context, chance: ({ f1 }, action) => (action === "a" ? f1 : 0.5) });
    const reversed = changed(log, (step) => ({ context: Object.fromEntries(Object.entries(step.context).reverse()) }));
    const [one, other] = [await train(log, { maxFeatures }), await train(reversed, { maxFeatures })];
    expect(one.features).toBe(Math.min(maxFeatures, 61));
    expect(other.policy.toJSON()).toEqual(one.policy.toJSON());
  },
);
