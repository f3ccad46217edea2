import { expect, test } from "vitest";
import { parseDuration, parseNumber } from "./option-values.ts";

test("a duration needs its unit", () => {
  expect(["90s", "15min", "1.5h", "30 days"].map(parseDuration)).toEqual([90_000, 900_000, 5_400_000, 2_592_000_000]);
  for (const text of ["30", "", "-1d", "5 parsecs"]) expect(() => parseDuration(text)).toThrow(/a number and a unit/);
  for (const text of ["6m", "6M", "6 m"]) expect(() => parseDuration(text)).toThrow(/minutes or months/);
});

test("a blank is not the number 0", () => {
  for (const text of ["", " ", "1,5", "Infinity"]) expect(() => parseNumber(text)).toThrow(/Give a number/);
});
