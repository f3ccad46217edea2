import fc from "fast-check";
import { expect, test } from "vitest";
import { Contrast } from "./contrast.ts";
import { Distribution } from "./distribution.ts";
import { evaluatePolicy } from "./index.ts";
import { mixture, simulatedLog } from "./logs.fixture.ts";
import { radius, wealth } from "./wealth.ts";

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

test("the radius is where wealth reaches 1 / alpha", () => {
  const between = (min, max) => fc.double({ min, max, noNaN: true });
  const property = fc.property(between(0, 1e9), between(1, 5000), between(1e-6, 0.5), (squares, bound, alpha) => {
    expect(wealth(radius(squares, bound, alpha), squares, bound) * alpha).toBeCloseTo(1, 6);
  });
  fc.assert(property, { seed: 1 });
  expect(radius(1, 2 ** 21, 0.05)).toBe(Infinity);
});

/** The formulas of docs/gate.md, with every row kept and the radius found by bisection. */
function intervalByTheBook(log, pi, clip) {
  const units = new Map();
  const bounds = { x: 1, y: 1 };
  for (const { unit, steps } of log) {
    const { actions, action, propensity, probabilities: mu, reward: r } = steps[0];
    if (!units.has(unit)) {
      units.set(unit, {
        first: r,
        b: (0.5 + sum([...units.values()].map(({ first }) => first))) / (1 + units.size),
        rows: [],
      });
    }
    const { b, rows } = units.get(unit);
    const c = Math.min(pi[actions.indexOf(action)] / propensity, clip);
    if (!mu) {
      rows.push({ x: (c - 1) * r, y: (c - 1) * (1 - r), ex: (c - 1) * b, ey: (c - 1) * (1 - b) });
      continue;
    }
    const m = sum(pi.map((p, j) => Math.max(0, p - clip * mu[j])));
    const reach = Math.max(...pi.map((p, j) => (mu[j] > 0 ? Math.min(p / mu[j], clip) : 0)));
    rows.push({ x: (c - 1) * (r - b) - m * b, y: -(c - 1) * (r - b) - m * (1 - b), ex: 0, ey: 0 });
    bounds.x = Math.max(bounds.x, reach * b);
    bounds.y = Math.max(bounds.y, reach * (1 - b));
  }
  const means = (term) => [...units.values()].map(({ rows }) => sum(rows.map((row) => row[term])) / rows.length);
  const end = (term) => {
    const [squares, bound] = [sum(means(term).map((mean) => mean ** 2)), bounds[term]];
    const stakes = Array.from({ length: 20 }, (_, k) => 2 ** -(k + 1)).filter((stake) => stake * bound < 1);
    const at = (s) =>
      sum(
        stakes.map(
          (l) =>
            (Math.min(1, 128 * l) / 8) *
            Math.exp(l * s + ((Math.log1p(-l * bound) + l * bound) * squares) / bound ** 2),
        ),
      );
    let s = 0;
    for (let step = 2 ** 20; step > 1e-9; step /= 2) if (at(s + step) < 20) s += step;
    return (sum(means(term)) - Math.max(0, sum(means(`e${term}`))) - s) / units.size;
  };
  return { lower: end("x"), upper: -end("y") };
}

test.each([
  ["probabilities", () => ({})],
  ["only propensities", () => ({ probabilities: undefined })],
  ["a mix", (random) => (random() < 0.5 ? { probabilities: undefined } : {})],
])("the interval follows its formulas, with %s, clipping and returning units", async (_name, logged) => {
  const pi = [0.1, 0.2, 0.7];
  const change = (_step, random) => ({ unit: `u${Math.floor(random() * 800)}`, ...logged(random) });
  const log = simulatedLog({ rows: 2000, mu: [0.6, 0.3, 0.1], q: [0.3, 0.5, 0.7], change });
  const { lower, upper } = intervalByTheBook(log, pi, 5);
  const { liftInterval } = await evaluatePolicy(log, mixture(pi), { clipWeight: 5 });
  expect(liftInterval).toEqual({ lower: expect.closeTo(lower, 8), upper: expect.closeTo(upper, 8) });
});

test("against a baseline, the terms' exact mean never exceeds the lift, and no term passes its bound", () => {
  const simplex = fc
    .array(fc.nat(20), { minLength: 3, maxLength: 3 })
    .filter((parts) => sum(parts) > 0)
    .map((parts) => parts.map((part) => part / sum(parts)));
  const share = fc.nat(10).map((tenths) => tenths / 10);
  const loaded = (probabilities) => {
    const distribution = new Distribution();
    distribution.load(probabilities, 3);
    return distribution;
  };
  const inputs = [
    simplex,
    simplex,
    simplex,
    fc.tuple(share, share, share),
    share,
    fc.constantFrom(1, 3, Infinity),
    fc.boolean(),
  ];
  const property = fc.property(...inputs, (mu, pi, beta, q, b, clip, known) => {
    const contrast = new Contrast(clip);
    const terms = mu.map((propensity, index) => {
      if (propensity === 0) return 0;
      contrast.againstBaseline({ index, propensity, logger: known ? loaded(mu) : undefined }, loaded(pi), loaded(beta));
      const { up, down, excess, deficit, distance, reachUp, reachDown } = contrast;
      const term = (r) =>
        known ? (up - down) * (r - b) - excess * b - deficit * (1 - b) : up * r + down * (1 - r) - distance;
      const bound = known ? Math.max(reachUp * b + deficit * (1 - b), reachDown * (1 - b) + excess * b) : 1;
      expect(Math.min(term(0), term(1))).toBeGreaterThanOrEqual(-bound - 1e-12);
      return propensity * term(q[index]);
    });
    const lift = sum(q.map((mean, j) => (pi[j] - beta[j]) * mean));
    if (clip === Infinity && mu.every((p) => p > 0)) expect(sum(terms)).toBeCloseTo(lift, 12);
    else expect(sum(terms)).toBeLessThanOrEqual(lift + 1e-12);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each([true, false])(
  "swapping candidate and baseline mirrors the interval (probabilities logged: %s)",
  async (known) => {
    const change = () => (known ? {} : { probabilities: undefined });
    const log = simulatedLog({ rows: 2000, mu: [0.9, 0.1, 0], q: [0.3, 0.7, 0], change });
    const [one, other] = [mixture([0.2, 0.7, 0.1]), mixture([0.8, 0.2, 0])];
    const { liftInterval } = await evaluatePolicy(log, one, { baseline: other, clipWeight: 4 });
    const mirrored = await evaluatePolicy(log, other, { baseline: one, clipWeight: 4 });
    expect(mirrored.liftInterval).toEqual({
      lower: expect.closeTo(-liftInterval.upper, 9),
      upper: expect.closeTo(-liftInterval.lower, 9),
    });
  },
);
