import { expect, test } from "vitest";
import { isoTime } from "./iso-time.ts";

test("a day that the month lacks is no time", () => {
  expect(["2026-02-29", "2026-04-31 10:00", "2026-13-30"].map(isoTime)).toEqual([undefined, undefined, undefined]);
  expect(isoTime("2028-02-29T23:30-02")).toBe(Date.UTC(2028, 2, 1, 1, 30));
});
