import fc from "fast-check";
import { expect, test } from "vitest";
import { TurnoverMap } from "./turnover-map.ts";

test("holds what a Map holds, in the same order, through many changes of table", () => {
  const changes = fc.array(fc.tuple(fc.boolean(), fc.nat(40)), { minLength: 1000, maxLength: 2000 });
  const agrees = fc.property(changes, (steps) => {
    const map = new TurnoverMap();
    const plain = new Map();
    for (const [i, [adds, key]] of steps.entries()) {
      for (const each of [map, plain]) adds ? each.set(key, i) : each.delete(key);
      const probe = i % 41;
      expect([map.size, map.has(probe), map.get(probe)]).toEqual([plain.size, plain.has(probe), plain.get(probe)]);
    }
    expect(map.values()).toEqual([...plain.values()]);
  });
  fc.assert(agrees, { seed: 1, numRuns: 10 });
});
