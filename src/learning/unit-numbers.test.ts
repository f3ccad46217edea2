import fc from "fast-check";
import { expect, test } from "vitest";
import { UnitNumbers } from "./unit-numbers.ts";

test("numbers names in the order that they first come, and the nameless downwards", () => {
  const name = fc.oneof(fc.string({ unit: fc.constantFrom("a", "\0", "𝒳"), maxLength: 5 }), fc.string());
  fc.assert(
    fc.property(fc.array(fc.option(name, { nil: undefined }), { size: "large" }), (units) => {
      const numbers = new UnitNumbers();
      const names = [...new Set(units)].filter((unit) => unit !== undefined);
      let nameless = 0;
      const expected = units.map((unit) => (unit === undefined ? --nameless : names.indexOf(unit) + 1));
      expect(units.map((unit) => numbers.of(unit))).toEqual(expected);
    }),
    { seed: 1 },
  );
});

test("tells apart more names than a 32-bit hash could, and knows each again", () => {
  const numbers = new UnitNumbers();
  const names = Array.from({ length: 400_000 }, (_, n) => `${n}-customer`);
  const misnumbered = (name, n) => numbers.of(name) !== n + 1;
  expect([names.filter(misnumbered), names.filter(misnumbered)]).toEqual([[], []]);
});
