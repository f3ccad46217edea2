import fc from "fast-check";
import { expect, test } from "vitest";
import { addOuterProduct, factorize, invert, multiply, quadraticForm, solve, triangle } from "./symmetric.ts";

const SIZE = 14;
const vector = fc.array(fc.integer({ min: -3, max: 3 }), { minLength: SIZE, maxLength: SIZE });
const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

function sparse(dense) {
  const indices = Int32Array.from([...dense.keys()].filter((i) => dense[i] !== 0));
  return { indices, values: Float64Array.from(indices, (i) => dense[i]), length: indices.length };
}

test("sums, solves and inverts as the dense definitions do", () => {
  fc.assert(
    fc.property(fc.array(vector), vector, (rows, target) => {
      const gram = new Float64Array(triangle(SIZE));
      for (const row of rows) addOuterProduct(gram, sparse(row));
      const timesGram = (x) => target.map((_, i) => rows.reduce((sum, row) => sum + row[i] * dot(row, x), 0));
      expect([...multiply(gram, Float64Array.from(target))]).toEqual(
        timesGram(target).map((y) => expect.closeTo(y, 9)),
      );

      const factor = factorize(gram, new Float64Array(SIZE).fill(2));
      const x = solve(factor, Float64Array.from(target));
      expect(timesGram(x).map((y, i) => y + 2 * x[i])).toEqual(target.map((y) => expect.closeTo(y, 9)));
      expect(quadraticForm(invert(factor, SIZE), sparse(target))).toBeCloseTo(dot(target, x), 9);
    }),
    { seed: 1 },
  );
});
