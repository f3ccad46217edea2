import fc from "fast-check";
import { expect, test } from "vitest";
import { probabilitiesProblem, seededRandom } from "../../learning/index.ts";
import { chancesOfBeingBest } from "./thompson.ts";

test("agrees with making the draws", () => {
  const random = seededRandom(1);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  for (let trial = 0; trial < 30; trial++) {
    const means = Array.from({ length: 2 + (trial % 6) }, normal);
    const deviations = means.map(() => Math.exp(2 * normal()));
    const wins = means.map(() => 0);
    for (let n = 0; n < 30_000; n++) {
      const draws = means.map((mean, i) => mean + normal() * deviations[i]);
      wins[draws.indexOf(Math.max(...draws))] += 1 / 30_000;
    }
    const errors = chancesOfBeingBest(means, deviations).map((chance, i) => Math.abs(chance - wins[i]));
    expect(Math.max(...errors)).toBeLessThan(0.015);
  }
});

test("gives a distribution at any scale", () => {
  const arm = fc.tuple(
    fc.double({ min: -1e12, max: 1e12, noNaN: true }),
    fc.double({ min: 1e-170, max: 1e12, noNaN: true }),
  );
  fc.assert(
    fc.property(fc.array(arm, { minLength: 1 }), fc.boolean(), (some, doubled) => {
      const arms = doubled ? [...some, ...some] : some;
      const chances = chancesOfBeingBest(
        arms.map(([mean]) => mean),
        arms.map(([, deviation]) => deviation),
      );
      expect(probabilitiesProblem(chances, arms.length)).toBeUndefined();
    }),
    { seed: 1, numRuns: 1000 },
  );
});
