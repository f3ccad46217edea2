import { expect, test } from "vitest";
import { sortedJson } from "./index.ts";

test("a part that is shared is written out each time, and only a cycle is cut", () => {
  const shared = { b: [2n], a: new Set([1]) };
  const inner = new Map();
  const value = { z: shared, list: [shared, inner] };
  inner.set("top", value).set("self", inner);
  const part = { a: [1], b: ["2"] };
  const entries = [
    ["top", "[cycle to depth 0]"],
    ["self", "[cycle to depth 2]"],
  ];
  expect(sortedJson(value)).toBe(JSON.stringify({ list: [part, entries], z: part }));
});
