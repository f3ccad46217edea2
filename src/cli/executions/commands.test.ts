import { spawnSync } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { freshStore, STORE_KINDS, type StoreKind, scratchFolder } from "../../../test/support/stores.ts";
import { type AnyFlow, createLoom, defineFlow } from "../../index.ts";
import { LOOM_ARGS, runLoom } from "../loom.fixture.ts";
import { batch, order } from "./flows.fixture.ts";

const FLOWS = fileURLToPath(new URL("./flows.fixture.ts", import.meta.url));

async function setUp(kind: StoreKind, ...more: AnyFlow[]) {
  const store = await freshStore(kind);
  const loom = await createLoom({ store, flows: [order, batch, ...more] });
  onTestFinished(() => loom.close());
  const reaches = (id: string, status: string) => expect.poll(async () => (await loom.status(id)).status).toBe(status);
  return {
    store,
    loom,
    reaches,
    cli: (...args: string[]) => runLoom([...args, "--store", store]),
    async park(id: string, input: unknown = 20, flow: AnyFlow = order) {
      await loom.start(flow, input as never, { id });
      await reaches(id, "waiting");
    },
  };
}

describe.each(STORE_KINDS)("on %s", (kind) => {
  test("a signal wakes a worker in another process, once for each key, and show tells the story", async () => {
    const { loom, cli, park } = await setUp(kind);
    await park("o1");
    const send = () => cli("signal", "o1", "shipped", '{"parcel":7}', "--key", "k");
    expect(await send()).toMatchObject({ code: 0, stdout: "Sent shipped to o1.\n" });
    expect(await loom.result("o1")).toEqual({ parcel: 7 });
    await loom.recordOutcome("o1", { decisionId: "carrier", key: "on-time", success: true });
    const [again, shown] = await Promise.all([send(), cli("show", "o1")]);
    expect(again).toMatchObject({ code: 0, stdout: expect.stringContaining("nothing was sent") });
    expect(shown.stdout).toMatch(/^status +completed$/m);
    expect([...shown.stdout.matchAll(/^\d +\+[\d.]+ m?s {2}(.*)$/gm)].map((match) => match[1])).toEqual([
      "Started order version 1 with 20",
      "Decision carrier chose 'post' out of 2 (policy coin version 3, propensity 0.5)",
      "Step charge completed with 20",
      "Waiting for signal shipped",
      "Signal shipped came from the host with { parcel: 7 }",
      "Wait shipped took its signal",
      "Step notify completed with 'sent'",
      "Completed with { parcel: 7 }",
      "Outcome on-time scored 1 for carrier, recorded by the host",
    ]);
  });

  test("cancel reaches children, and retry resumes a failure", async () => {
    const call = vi.fn().mockRejectedValueOnce(new Error("down")).mockResolvedValue("up");
    const flaky = defineFlow("flaky", (ctx) => ctx.step("call", call));
    const { loom, cli, park, reaches } = await setUp(kind, flaky);
    await park("b1", undefined, batch);
    await expect(loom.run(flaky, undefined, { id: "f1" })).rejects.toThrow("down");
    const [cancelled, retried] = await Promise.all([cli("cancel", "b1", "--json"), cli("retry", "f1")]);
    expect([cancelled.code, retried.code]).toEqual([0, 0]);
    expect(JSON.parse(cancelled.stdout)).toEqual({ cancelled: true, status: "cancelled" });
    await reaches("f1", "completed");
    const [children, late] = await Promise.all([cli("executions", "--parent", "b1", "--json"), cli("cancel", "f1")]);
    expect(JSON.parse(children.stdout)).toMatchObject([{ flow: "order", status: "cancelled" }]);
    expect(late).toMatchObject({ code: 1, stdout: "f1 had already completed, so it was not cancelled.\n" });
  });
});

test("executions filters and pages", async () => {
  const { loom, cli, park } = await setUp("sqlite");
  for (const id of ["a", "b's id", "c", "d"]) await park(id);
  await loom.cancel("c");
  const page = ["executions", "--status", "waiting,halted", "--flow", "order", "--limit", "2"];
  const [first, second] = await Promise.all([cli(...page), cli(...page, "--after", "b's id")]);
  expect(first.stdout).toMatch(/^id .*\nd +order +1 +waiting .*\nb's .*\n\n.* --after 'b'\\''s id'\n$/);
  expect(second.stdout).toMatch(/^id .*\na .*\n$/);
});

test("a list of several pages has each execution once, and an empty one is still JSON", async () => {
  const quick = defineFlow("quick", () => 1);
  const { loom, cli } = await setUp("sqlite", quick);
  expect(JSON.parse((await cli("executions", "--json")).stdout)).toEqual([]);
  await Promise.all(Array.from({ length: 2003 }, (_, n) => loom.run(quick, undefined, { id: `q${n}` })));
  const ids = (await loom.list({ limit: 4000 })).map(({ id }) => id);
  const [text, json] = await Promise.all([
    cli("executions", "--limit", "2001"),
    cli("executions", "--limit", "4000", "--json"),
  ]);
  expect(JSON.parse(json.stdout).map(({ id }) => id)).toEqual(ids);
  expect(text.stdout.match(/^q\d+/gm)).toEqual(ids.slice(0, 2001));
  expect(text.stdout).toContain(`--after ${ids[2000]}\n`);
});

test("show keeps logged text from driving the terminal, and writes any value as JSON", async () => {
  const { cli, park } = await setUp("sqlite");
  const cycle: Record<string, unknown> = {};
  cycle.self = cycle;
  await park("rich", [10n, new Map([["a", 1]]), new Error("\u001b[2J\u202e"), "x".repeat(5000)]);
  await park("cycle", cycle);
  const [text, json, cyclic] = await Promise.all([
    cli("show", "rich"),
    cli("show", "rich", "--json"),
    cli("show", "cycle", "--json"),
  ]);
  expect(text.stdout).toContain("\\u001b[2J\\u202e");
  expect(text.stdout.length).toBeLessThan(1000);
  const { input } = JSON.parse(json.stdout).events[0];
  expect(input).toMatchObject(["10", [["a", 1]], { message: "\u001b[2J\u202e" }, "x".repeat(5000)]);
  expect(JSON.parse(cyclic.stdout).events[0]).toMatchObject({ flow: "order", input: expect.stringContaining("self") });
});

test("show prints a long history whole, and a failure with its stack and cause", async () => {
  const message = `${"The provider said no. ".repeat(10)}card_declined`;
  const long = defineFlow("long", async (ctx) => {
    for (let n = 0; n < 398; n++) await ctx.step("count", () => n);
    throw new Error(message, { cause: new Error("ECONNRESET") });
  });
  const { loom, cli } = await setUp("sqlite", long);
  await expect(loom.run(long, undefined, { id: "l" })).rejects.toThrow();
  const [text, json] = await Promise.all([cli("show", "l"), cli("show", "l", "--json")]);
  const all = Array.from({ length: 400 }, (_, i) => i + 1);
  expect(JSON.parse(json.stdout).events.map(({ seq }) => seq)).toEqual(all);
  expect([...text.stdout.matchAll(/^ *(\d+) +\+/gm)].map((match) => Number(match[1]))).toEqual(all);
  expect(text.stdout).toMatch(/card_declined\n +at .*commands\.test\.ts.*cause.*ECONNRESET/s);
});

test("replay finds the flows of a CommonJS module, and a module's stray error is no mismatch", async () => {
  const { cli, park } = await setUp("sqlite");
  await park("o1");
  const [named, stray] = ["named.cjs", "stray.mjs"].map((name) => join(scratchFolder(), name));
  writeFileSync(named, 'module.exports = { order: { name: "order", version: "2", body() {} } };');
  writeFileSync(stray, 'Promise.reject(new Error("no pool")); await new Promise((go) => setTimeout(go, 20_000));');
  expect(await Promise.all([cli("replay", "--flows", named), cli("replay", "--flows", stray)])).toMatchObject([
    { code: 1, stdout: expect.stringContaining("version 1, which --flows does not export") },
    { code: 3, stderr: expect.stringContaining("no pool") },
  ]);
});

test("compact drops only the step values of old, finished executions", async () => {
  const { loom, cli, park } = await setUp("sqlite");
  await Promise.all([park("done"), park("open")]);
  await loom.signal("done", "shipped", "kept");
  await loom.result("done");
  expect((await cli("compact", "--older-than", "1d")).stdout).toBe("Compacted 0 executions.\n");
  expect((await cli("compact", "--older-than", "0s")).stdout).toBe("Compacted 1 execution.\n");
  expect((await cli("show", "done")).stdout).toMatch(/Step charge completed\n.*Completed with 'kept'/s);
});

test("replay passes unchanged code, names what changed code and a dropped version break, and does nothing", async () => {
  const old = defineFlow("order", (ctx) => ctx.waitFor("never"), { version: 0 });
  const foreign = defineFlow("foreign", (ctx) => ctx.waitFor("never"));
  const { store, loom, cli, park } = await setUp("sqlite", old, foreign);
  await Promise.all([park("o1"), park("o2"), park("old", 0, old), park("other", 0, foreign)]);
  await loom.signal("o2", "shipped");
  await loom.result("o2");
  await loom.close();
  const before = readFileSync(store);

  const same = await cli("replay", "o1", "o2", "--flows", FLOWS);
  expect(same).toEqual({ code: 0, stdout: "The code matches 2 of 2 histories.\n", stderr: "" });

  vi.stubEnv("ORDER_STEP", "reserve");
  onTestFinished(() => void vi.unstubAllEnvs());
  const changed = await cli("replay", "--flows", FLOWS, "--json");
  const { mismatches, ...counts } = JSON.parse(changed.stdout);
  expect([changed.code, counts]).toEqual([1, { checked: 2, otherFlows: ["foreign"] }]);
  expect(mismatches).toContainEqual({ id: "o1", reason: expect.stringMatching(/^(?=.*charge)(?=.*reserve)/) });
  expect(mismatches).toContainEqual({ id: "old", reason: expect.stringContaining("version 0") });
  expect(readFileSync(store).equals(before)).toBe(true);
});

test("output that cannot be written is a fault", async () => {
  const { store, park } = await setUp("sqlite");
  await park("o1");
  const readOnly = openSync(FLOWS, "r");
  onTestFinished(() => closeSync(readOnly));
  const args = [...LOOM_ARGS, "show", "o1", "--store", store];
  const { status, stderr } = spawnSync(process.execPath, args, {
    stdio: ["ignore", readOnly, "pipe"],
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([3, expect.stringMatching(/^error: The output could not be written: .*\n$/)]);
});

test("a mistake exits 2 with its cause", async () => {
  const { cli, park } = await setUp("sqlite");
  await park("o1");
  const missing = join(scratchFolder(), "missing.db");
  const empty = join(scratchFolder(), "empty.mjs");
  writeFileSync(empty, "export default 1; setInterval(() => {}, 1000);");
  const mistakes = [
    [cli("show", "nope"), 'no execution "nope"'],
    [cli("executions", "--status", "done"), "There is no status"],
    [cli("executions", "--status", ""), "--status is empty"],
    [cli("executions", "--parent", "nope"), 'no execution "nope"'],
    [cli("signal", "o1", "shipped", "yes"), "Give JSON"],
    [cli("retry", "o1"), "is waiting"],
    [cli("compact", "--older-than", "30"), "a number and a unit"],
    [cli("replay", "--flows", empty), "exports no flow"],
    [runLoom(["cancel", "o1", "--store", missing]), "no such file"],
  ] as const;
  for (const [run, cause] of mistakes)
    expect(await run).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  expect(existsSync(missing)).toBe(false);
});
