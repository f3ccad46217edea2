import { expect, test, vi } from "vitest";
import { compileExperience } from "./compile.ts";
import { createExperience } from "./experience.ts";
import { errors, flat, note, p99, payroll, sources, tabs } from "./trees.fixture.ts";

const viewer = { id: "u1", tenant: "acme" };
const defaults = { viewer, sources, pseudonymKey: "k".repeat(32), mayView: ({ source }) => source !== "payroll" };
const compile = (tree, options = {}) =>
  compileExperience(createExperience("home", tree, { sources }), { ...defaults, ...options });
const loading = (name, load) => ({ sources: { ...sources, [name]: { ...sources[name], load } } });

test("binds data, and puts a bare placeholder where the viewer may not look", async () => {
  const load = vi.fn();
  const { surface, nodes } = await compile(flat("page", p99, payroll, note), loading("payroll", load));
  expect(surface.root.children).toEqual([
    { role: "metric", id: "latency", title: "Latency", data: { value: 412, unit: "ms" } },
    { role: "placeholder", id: expect.stringMatching(/^r-[\w-]{22}$/) },
    note,
  ]);
  expect(nodes).toEqual(["page", "latency", "note"]);
  expect(load).not.toHaveBeenCalled();
});

test("a container with nothing visible is one placeholder, so its title and size stay hidden", async () => {
  const secret = flat("redundancies", payroll, flat("inner", { ...payroll, id: "again" }));
  const { surface, nodes } = await compile(tabs("page", p99, secret));
  expect(surface.root.children[1]).toEqual({ role: "placeholder", id: expect.any(String) });
  expect(JSON.stringify([surface, nodes])).not.toMatch(/redundancies|salaries|payroll|inner/i);
});

test("an alias is steady for one viewer and version, and tells nothing across viewers, versions or keys", async () => {
  const alias = async (options, tree = payroll) => (await compile(tree, options)).surface.root.id;
  expect(await alias()).toBe(await alias());
  const aliases = await Promise.all([
    alias(),
    alias({ viewer: { ...viewer, id: "u2" } }),
    alias({ viewer: { ...viewer, tenant: "other" } }),
    alias({ pseudonymKey: "j".repeat(32) }),
    alias({}, { ...payroll, title: "Pay" }),
  ]);
  expect(new Set(aliases).size).toBe(5);
});

test("only true shows a node, and the rule cannot be left out", async () => {
  const roleUnder = async (mayView) => (await compile(p99, { mayView })).surface.root.role;
  const rules = ["everyone", async () => true, async () => false, () => "yes"];
  expect(await Promise.all(rules.map(roleUnder))).toEqual(["metric", "metric", "placeholder", "placeholder"]);
  await expect(roleUnder(undefined)).rejects.toThrow(/mayView/);
});

test("a source is loaded once, for this viewer, and its other fields stay on the server", async () => {
  const load = vi.fn(async () => ({ points: [{ label: "9:00", value: 3, email: "a@example.com" }], sql: "SELECT" }));
  const { surface } = await compile(flat("page", errors, { ...errors, id: "again" }), loading("errors", load));
  expect(load.mock.calls).toEqual([[viewer]]);
  expect(surface.root.children[1].data).toEqual({ points: [{ label: "9:00", value: 3 }] });
});

test.each([
  [p99, undefined, 'data of "p99", value must be a finite number'],
  [p99, { value: Number.NaN }, "value must be a finite number"],
  [errors, { points: [null] }, "points[0].label must be a string"],
  [errors, { points: Array(10_001) }, "Load at most 10000"],
  [payroll, { columns: ["a"], rows: [[1, 2]] }, "rows[0] must be a list of 1 cells"],
  [payroll, { columns: ["a"], rows: [[{}]] }, "rows[0][0] must be a string"],
])("bad data is refused by its path (%#)", async (node, data, message) => {
  await expect(compile(node, { ...loading(node.source, () => data), mayView: "everyone" })).rejects.toThrow(message);
});

test("a source that has gone since the plan is named", async () => {
  await expect(compile(p99, { sources: {} })).rejects.toThrow('needs the metric source "p99"');
});
