import fc from "fast-check";
import { expect, test } from "vitest";
import { drawInterval, INTERVAL_AXIS } from "./figures.ts";

test("a drawn interval crosses the zero line exactly when it holds zero", () => {
  const end = fc.double({ min: -1, max: 1, noNaN: true }).filter((value) => value !== 0);
  fc.assert(
    fc.property(end, end, (a, b) => {
      const drawn = drawInterval({ lower: Math.min(a, b), upper: Math.max(a, b) }, undefined, 1);
      expect(drawn).toHaveLength(INTERVAL_AXIS.length);
      expect(drawn[INTERVAL_AXIS.indexOf("0")]).toBe(Math.sign(a) === Math.sign(b) ? "│" : "┼");
    }),
    { seed: 1 },
  );
});
