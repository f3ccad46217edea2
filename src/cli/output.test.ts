import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { printJsonWithActions } from "./learn/print-actions.ts";
import { printTable } from "./output.ts";

const COLUMNS = [
  { title: "name", cell: ([name]) => name },
  { title: "n", align: "right", cell: ([, n]) => n },
];

function outputOf(print): string {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  print();
  const text = write.mock.calls.map(([chunk]) => chunk).join("");
  write.mockRestore();
  return text;
}

const tableOf = (rows) => outputOf(() => printTable(COLUMNS, rows));

test("JSON holds a bigint as text", () => {
  expect(JSON.parse(outputOf(() => printJsonWithActions({ action: 2n ** 64n })))).toEqual({
    action: "18446744073709551616",
  });
});

test("a table lines up by the width that text takes on a terminal", () => {
  expect(tableOf([["日本語", "1"], ["a\n", "200"], ["b"]])).toBe(
    ["name       n", "日本語     1", "a\\u000a  200", "b          -", ""].join("\n"),
  );
});

test("any text stays whole, on its own row", () => {
  const unit = fc.constantFrom("a", " ", "語", "👨‍👩‍👧", "e\u0301", "🇩🇪", "❤️", "\ud83d", "ｱ", "क्षि");
  const property = fc.property(fc.array(fc.string({ unit }), { minLength: 1 }), (names) => {
    const lines = tableOf(names.map((name) => [name, "1"])).split("\n");
    expect(lines.slice(1, -1).map((line, i) => line.slice(0, names[i]?.length))).toEqual(names);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
