import fc from "fast-check";
import { expect, test } from "vitest";
import { createExperience } from "./experience.ts";
import { errors, flat, note, p99, sources, tabs } from "./trees.fixture.ts";
import { validateTree } from "./validate-tree.ts";

const nested = (levels) => Array.from({ length: levels - 1 }).reduce((child, _, i) => flat(`f${i}`, child), p99);
const wide = (nodes) => ({
  ...flat("page"),
  children: Array.from({ length: nodes - 1 }, (_, i) => ({ ...note, id: `n${i}` })),
});

test.each([
  ["root must be a JSON object", "<div>"],
  ["root.role must be one of metric, trend, table, text, flat, tabs", { ...p99, role: "iframe" }],
  ["root.role must be one of", { role: "placeholder", id: "r-1" }],
  ["root.id must be", { ...p99, id: "my chart" }],
  ['root.children[1].id is "latency", which another node has', flat("page", p99, p99)],
  ["root.title must be text of 1 to 200", { ...p99, title: " " }],
  ["root.text must be text of 1 to 4000", { ...note, text: "x".repeat(4_001) }],
  ["root.source must name a source whose role is metric", { ...p99, source: "errors" }],
  ["root.source must name a source", { ...p99, source: "constructor" }],
  ["root.children must list one node or more", tabs("page")],
  ["is deeper than 8 levels", nested(9)],
  ["is deeper than 8 levels", nested(100_000)],
  ["at most 128 nodes", wide(129)],
  ["at most 128 nodes", wide(100_000)],
])("refuses with: %s", (problem, tree) => {
  expect(validateTree(tree, { sources })).toEqual({ ok: false, problems: [expect.stringContaining(problem)] });
});

test("takes a tree at the limits, and only the catalogue's containers", () => {
  expect([nested(8), wide(128)].map((tree) => validateTree(tree, { sources }).ok)).toEqual([true, true]);
  expect(validateTree(tabs("page", p99), { sources, containerRoles: ["flat"] }).ok).toBe(false);
});

test("the version follows content, and not key order, unknown fields or the experience's id", () => {
  const version = (tree, id = "home") => createExperience(id, tree, { sources }).versionHash;
  const reordered = { ...Object.fromEntries(Object.entries(p99).reverse()), onclick: "x()" };
  expect(version(flat("page", reordered), "other")).toBe(version(flat("page", p99)));
  const trees = [
    flat("p", p99, errors),
    flat("p", errors, p99),
    tabs("p", p99, errors),
    flat("p", { ...p99, title: "L" }, errors),
  ];
  expect(new Set(trees.map((tree) => version(tree))).size).toBe(4);
  // printf '{"role":"metric","id":"latency","title":"Latency","source":"p99"}' | sha256sum
  expect(version(p99)).toBe("551ea268284bae13ec64d9fcea7d962a");
});

test("a written tree or catalogue that is wrong is an error with the cause", () => {
  expect(() => createExperience("home", flat("page"), { sources })).toThrow(/"home" is not valid: root.children/);
  expect(() => createExperience("my page", p99, { sources })).toThrow(/experience's id/);
  expect(() => createExperience("home", p99, { sources: { p99: { role: "pie" } } })).toThrow(/Source "p99" needs/);
});

test("never throws on JSON, and what it accepts it accepts again unchanged", () => {
  const or = (...good) => fc.oneof({ weight: 20, arbitrary: fc.constantFrom(...good) }, fc.jsonValue());
  const { node } = fc.letrec((tie) => ({
    node: fc.record({
      role: or("metric", "text", "flat", "tabs"),
      id: fc.oneof({ weight: 9, arbitrary: fc.uuid() }, or("__proto__")),
      title: or("T"),
      text: or("x"),
      source: or("p99"),
      children: fc.oneof({ maxDepth: 3 }, fc.jsonValue(), fc.array(tie("node"), { maxLength: 3 })),
    }),
  }));
  const verdicts = new Set();
  const property = fc.property(node, (raw) => {
    const checked = validateTree(raw, { sources });
    verdicts.add(checked.ok);
    if (checked.ok) expect(validateTree(checked.root, { sources })).toEqual(checked);
    else expect(checked.problems.length).toBeGreaterThan(0);
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
  expect(verdicts.size).toBe(2);
});
