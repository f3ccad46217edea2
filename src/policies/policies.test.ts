import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { choiceProblem, seededRandom } from "../learning/index.ts";
import { epsilonGreedyPolicy, fixed, LinUcb, softmax, stableBucketPolicy, ucb1, uniform } from "./index.ts";
import { drawnShares } from "./logs.fixture.ts";
import { bucketOf } from "./stable-bucket.ts";

const ABC = ["a", "b", "c"];
const close = (values) => values.map((value) => expect.closeTo(value, 12));

const CONTEXT_FREE = [
  [uniform(), [1 / 3, 1 / 3, 1 / 3]],
  [fixed("b"), [0, 1, 0]],
  [epsilonGreedyPolicy({ id: "greedy", epsilon: 0.3, greedy: "c" }), [0.1, 0.1, 0.8]],
  [epsilonGreedyPolicy({ id: "tied", epsilon: 0.3, scores: { a: 2, b: 2, c: -1 } }), [0.45, 0.45, 0.1]],
  [
    softmax({ id: "softmax", temperature: 2, scores: { a: 0, b: 2 * Math.log(3), c: 2 * Math.log(6) } }),
    [0.1, 0.3, 0.6],
  ],
  [stableBucketPolicy({ id: "bucket", weights: { a: 3, b: 0, c: 1 } }), [0.75, 0, 0.25]],
  [ucb1({ id: "ucb", tallies: { a: { count: 5, mean: 1 }, c: { count: 5, mean: 1 } } }), [0, 1, 0]],
];

describe.each(CONTEXT_FREE.map(([policy, odds]) => [policy.id, policy, odds]))("%s", (_, policy, odds) => {
  const draw = { unit: "u", random: Math.random };

  test("states its odds, and draws by them", () => {
    expect(policy.select({}, ABC, draw).probabilities).toEqual(close(odds));
    expect(drawnShares(policy, {}, ABC)).toEqual(odds.map((p) => expect.closeTo(p, 1.6)));
  });

  test("shares one frozen array between equal action sets", () => {
    const { probabilities } = policy.select({}, [...ABC], draw);
    policy.select({}, ["c", "b"], draw);
    expect(policy.select({ other: 1 }, [...ABC], draw).probabilities).toBe(probabilities);
    expect(Object.isFrozen(probabilities)).toBe(true);
  });

  test("notices an action list that was changed in place", () => {
    const actions = [...ABC];
    policy.select({}, actions, draw);
    actions.reverse();
    expect(policy.select({}, actions, draw).probabilities).toEqual(close(odds.toReversed()));
  });

  test("refuses an empty action set", () => {
    expect(() => policy.select({}, [], draw)).toThrow(/one or more actions/);
  });
});

test("any scores and any draw give a choice that the log accepts", () => {
  const score = fc.double({ noNaN: true, noDefaultInfinity: true });
  const share = fc.double({ min: 0, max: 1, noNaN: true });
  const point = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true });
  fc.assert(
    fc.property(fc.array(score, { minLength: 1 }), share, point, (values, epsilon, at) => {
      const actions = [...values.keys()];
      const scores = (_, action) => values[action];
      for (const policy of [softmax({ id: "s", scores }), epsilonGreedyPolicy({ id: "e", epsilon, scores })]) {
        const { action, propensity, probabilities } = policy.select({}, actions, { random: () => at });
        expect(choiceProblem(action, actions, propensity, probabilities)).toBeUndefined();
      }
    }),
    { seed: 1 },
  );
});

test("a greedy function sees the context, and object actions are compared by value", () => {
  const actions = [
    { model: "s", effort: 1 },
    { model: "l", effort: 2 },
  ];
  const greedy = ({ hard }) => (hard ? { effort: 2, model: "l" } : actions[0]);
  const policy = epsilonGreedyPolicy({ id: "e", epsilon: 0, greedy });
  expect(policy.select({ hard: true }, actions).action).toBe(actions[1]);
  expect(policy.select({}, actions).action).toBe(actions[0]);
});

test.each([
  [() => epsilonGreedyPolicy({ id: "e", epsilon: 10, greedy: "a" }), /epsilon must be a number from 0 to 1/],
  [() => epsilonGreedyPolicy({ id: "e", epsilon: 0.1 }), /either greedy or scores/],
  [() => softmax({ id: "s", scores: { a: 1 }, temperature: 0 }), /temperature must be above 0/],
  [() => softmax({ id: "s", scores: { a: Number.NaN } }), /scores\["a"\] must be a finite number/],
  [() => softmax({ id: "s", scores: () => undefined }).select({}, ABC), /score that "s" gives "a"/],
  [() => softmax({ id: "s", scores: { a: 1, b: 1 } }).select({}, ABC), /but not "c"/],
  [() => softmax({ id: "s", scores: { a: 1 } }).select({}, ["constructor"]), /but not "constructor"/],
  [() => softmax({ scores: { a: 1 } }), /id must be a string/],
  [() => stableBucketPolicy({ id: "b", weight: { a: 1 } }), /no option "weight"/],
  [() => stableBucketPolicy({ id: "b", weights: [1, 2] }), /an entry for each action/],
  [() => stableBucketPolicy({ id: "b", weights: { a: 0 } }).select({}, ["a"]), /weight of 0/],
  [() => stableBucketPolicy({ id: "b" }).select({}, ABC), /Pass \{ unit \}/],
  [() => fixed("d").select({}, ABC), /wants "d"/],
  [() => ucb1({ id: "u", tallies: { a: { count: 2 } } }), /mean must be a finite number/],
])("misuse %# is refused", (misuse, message) => {
  expect(misuse).toThrow(expect.objectContaining({ code: "INVALID_INPUT", message: expect.stringMatching(message) }));
});

describe("stableBucketPolicy", () => {
  const units = Array.from({ length: 4000 }, (_, n) => `user-${n}`);
  const assign = (options, actions) => {
    const policy = stableBucketPolicy(options);
    return units.map((unit) => policy.select({}, actions, { unit, random: Math.random }).action);
  };

  // From: printf '["home","user-1"]' | sha256sum
  test.each([
    ["home", "user-1", 0x688e6d43952d],
    ["home", "user-2", 0x4f662139822d],
    ["search", "user-1", 0x76711413bba9],
    ["größe", "利用者", 0xee12bc033138],
  ])("hashes %s and %s as it always has", (salt, unit, digits) => {
    expect(bucketOf(salt, unit)).toBe(digits / 2 ** 48);
  });

  test("lays the buckets out in the order of the actions' names", () => {
    const expected = units.map((unit) => (bucketOf("home", unit) < 0.5 ? "flat" : "tabs"));
    expect(assign({ id: "home" }, ["flat", "tabs"])).toEqual(expected);
    expect(assign({ id: "home", version: "2" }, ["tabs", "flat"])).toEqual(expected);
  });

  test("splits independently under another id", () => {
    const other = assign({ id: "search" }, ["a", "b"]);
    const same = assign({ id: "home" }, ["a", "b"]).filter((action, n) => action === other[n]);
    expect(same.length / units.length).toBeCloseTo(0.5, 1);
  });

  test("a ramp between two actions moves units one way only", () => {
    const wider = assign({ id: "home", weights: { old: 50, new: 50 } }, ["old", "new"]);
    const first = assign({ id: "home", weights: { old: 90, new: 10 } }, ["old", "new"]);
    expect(new Set(wider.filter((_, n) => first[n] === "new"))).toEqual(new Set(["new"]));
  });
});

test("ucb1 weighs a mean against its bonus, with propensity 1", () => {
  // The bonuses are sqrt(2 ln 110 / count): 0.307 and 0.970.
  const choose = (mean) =>
    ucb1({ id: "u", tallies: { a: { count: 100, mean }, b: { count: 10, mean: 0 } } }).select({}, ["a", "b"]);
  expect(choose(0.67)).toMatchObject({ action: "a", propensity: 1 });
  expect(choose(0.66)).toMatchObject({ action: "b", propensity: 1 });
});

describe("LinUcb", () => {
  const features = ({ x }) => [1, x];

  test("chooses as the bounds from a directly inverted matrix do", () => {
    const random = seededRandom(1);
    const learner = new LinUcb({ features, alpha: 0.7, ridge: 2 });
    const sums = Object.fromEntries(ABC.map((action) => [action, { n: 2, x: 0, xx: 2, r: 0, xr: 0 }]));
    const bound = ({ n, x: sx, xx, r, xr }, x) => {
      const [u0, u1] = [xx - sx * x, n * x - sx].map((value) => value / (n * xx - sx * sx));
      return u0 * r + u1 * xr + 0.7 * Math.sqrt(u0 + u1 * x);
    };
    const chosen = new Set();
    for (let round = 0; round < 300; round++) {
      const [action, x, r] = [ABC[round % 3], 4 * random() - 2, random()];
      learner.update({ x }, action, r);
      const s = sums[action];
      sums[action] = { n: s.n + 1, x: s.x + x, xx: s.xx + x * x, r: s.r + r, xr: s.xr + x * r };
      const probe = 6 * random() - 3;
      const bounds = ABC.map((each) => bound(sums[each], probe));
      const { probabilities, action: best } = learner.snapshot({ id: "l", version: "1" }).select({ x: probe }, ABC);
      expect(probabilities[bounds.indexOf(Math.max(...bounds))]).toBeGreaterThanOrEqual(round < 2 ? 0.5 : 1);
      chosen.add(best);
    }
    expect(chosen.size).toBe(3);
  });

  test("a snapshot keeps what it knew, and states its epsilon", () => {
    const learner = new LinUcb({ features, alpha: 0 });
    learner.update({ x: 1 }, "a", 1);
    const policy = learner.snapshot({ id: "l", version: "1", epsilon: 0.3 });
    learner.update({ x: 1 }, "a", -100);
    expect(policy.select({ x: 1 }, ABC).probabilities).toEqual(close([0.8, 0.1, 0.1]));
  });

  test("refuses what would poison its matrices", () => {
    const learner = new LinUcb({ features: ({ x }) => x });
    learner.update({ x: [1, 2] }, "a", 1);
    expect(() => learner.update({ x: [1] }, "a", 1)).toThrow(/1 numbers, and 2 before/);
    expect(() => learner.update({ x: [1, undefined] }, "a", 1)).toThrow(/finite numbers/);
    expect(() => learner.update({ x: [1, 2] }, "a", Number.NaN)).toThrow(/reward must be a finite/);
  });
});
