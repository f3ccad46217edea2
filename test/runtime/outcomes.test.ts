import { defineFlow, executionAccessPolicy } from "loom-runtime";
import { describe, expect, test } from "vitest";
import { eventsOf, looms, openLoom } from "../support/looms.ts";
import { STORE_KINDS } from "../support/stores.ts";

const [owner, colleague, stranger] = [
  { id: "a", tenant: "t" },
  { id: "b", tenant: "t" },
  { id: "a", tenant: "other" },
];
const decide = defineFlow("decide", (ctx) => ctx.decide("route", () => "a"));
const wait = defineFlow("wait", (ctx) => ctx.waitFor("go"));
const codeOf = (call) =>
  call.then(
    () => "ok",
    (error) => error.code,
  );

describe.each(STORE_KINDS)("outcomes, access and pins on %s", (kind) => {
  test("an outcome is recorded once, unless superseded", async () => {
    const loom = await openLoom(kind, [decide, wait]);
    await loom.run(decide, undefined, { id: "x", principal: owner });
    const outcome = { decisionId: "route", key: "csat", score: 0.5 };
    const results = await Promise.all([1, 2, 3].map(() => loom.recordOutcome("x", outcome)));
    expect(results.filter(({ appended }) => appended)).toHaveLength(1);
    for (const change of [
      { score: 1 },
      { decisionId: "rout" },
      { key: "k", score: Number.NaN },
      { key: "k", score: "1" },
      { key: "k", score: undefined },
    ]) {
      expect(await codeOf(loom.recordOutcome("x", { ...outcome, ...change }))).toBe("OUTCOME_REFUSED");
    }
    await loom.recordOutcome("x", { ...outcome, score: 1, supersede: true });
    await loom.recordOutcome("x", { key: "csat", success: false }, { principal: { ...owner, password: "hidden" } });
    const recorded = await eventsOf(loom, "x", "outcome.recorded");
    expect(recorded.map(({ score, by }) => [score, by])).toEqual([
      [0.5, "host"],
      [1, "host"],
      [0, owner],
    ]);
    await loom.start(wait, undefined, { id: "open" });
    await expect(loom.recordOutcome("open", { key: "k", score: 1 })).rejects.toMatchObject({
      name: "ExecutionNotTerminalError",
    });
  });

  test("a flow records its own outcome once across replays, and cannot forge the stamp", async () => {
    const flow = defineFlow("f", async (ctx) => {
      await decide.body(ctx);
      expect(() => ctx.outcome({ key: "k", success: true, by: "host" })).toThrow('cannot have "by"');
      ctx.outcome({ decisionId: "route", key: "k", success: true });
      await ctx.waitFor("go");
      ctx.outcome({ decisionId: "route", key: "k", score: 0 });
    });
    const loom = await openLoom(kind, [flow]);
    await loom.start(flow, undefined, { id: "x" });
    await loom.signal("x", "go");
    expect(await codeOf(loom.result("x"))).toBe("OUTCOME_REFUSED");
    expect(await eventsOf(loom, "x", "outcome.recorded")).toMatchObject([{ score: 1, by: "flow" }]);
  });

  test("by default only the owner and the host reach an execution", async () => {
    const loom = await openLoom(kind, [decide]);
    await loom.run(decide, undefined, { id: "x", principal: owner });
    await loom.run(decide, undefined, { id: "hosts" });
    for (const principal of [colleague, stranger]) {
      const caller = { principal };
      const calls = [
        loom.run(decide, "other input", { id: "x", principal }),
        loom.status("x", caller),
        loom.result("x", caller),
        loom.signal("x", "go", 1, caller),
        loom.cancel("x", caller),
        loom.retry("x", caller),
        loom.replay("x", caller),
        loom.fork("x", { override: { route: "b" }, principal }),
        loom.recordOutcome("x", { key: "k", score: 1 }, caller),
        loom.events({ executionId: "x", principal })[Symbol.asyncIterator]().next(),
        loom.pin("p", {}, caller),
        loom.compact({ olderThan: 0, principal }),
      ];
      expect(await Promise.all(calls.map(codeOf))).toEqual(calls.map(() => "EXECUTION_DENIED"));
      expect(await loom.list(caller)).toEqual([]);
    }
    const readable = new Set();
    for await (const event of loom.events({ principal: owner })) readable.add(event.executionId);
    expect([...readable]).toEqual(["x"]);
    expect(await loom.list({ principal: owner })).toMatchObject([{ id: "x" }]);
    expect(await codeOf(loom.status("x", { principal: null }))).toBe("INVALID_INPUT");
  });

  test("rules widen access, and strict mode makes the host say so", async () => {
    const rules = { read: "tenant", annotate: (who) => who.tenant === "other", cancel: async () => false };
    const loom = await openLoom(kind, [decide], { access: executionAccessPolicy({ rules, strict: true }) });
    await loom.run(decide, undefined, { id: "x", principal: owner });
    const calls = [
      loom.status("x", { principal: colleague }),
      loom.recordOutcome("x", { key: "k", score: 1 }, { principal: stranger }),
      loom.status("x", { system: true }),
      loom.status("x", { principal: stranger }),
      loom.cancel("x", { principal: owner }),
      loom.status("x"),
      loom.run(decide),
    ];
    expect(await Promise.all(calls.map(codeOf))).toEqual([
      ...Array(3).fill("ok"),
      ...Array(4).fill("EXECUTION_DENIED"),
    ]);
  });

  test.each([
    ["owner", ["owner 0"]],
    ["tenant", ["colleague", "owner 0"]],
    [(who, { principal }) => who.id === principal?.id, ["stranger", "owner 0"]],
  ])("a list pages through what the read rule %s allows, among many that it does not", async (read, older) => {
    const loom = await openLoom(kind, [decide], { access: executionAccessPolicy({ rules: { read } }) });
    for (const [id, principal] of Object.entries({ "owner 0": owner, colleague, stranger, "owner 1": owner }))
      await loom.run(decide, undefined, { id, principal });
    await Promise.all(Array.from({ length: 1100 }, () => loom.run(decide)));
    const ids = async (filter) => (await loom.list({ principal: owner, ...filter })).map(({ id }) => id);
    expect(await ids({ limit: 1 })).toEqual(["owner 1"]);
    expect(await ids({ after: "owner 1", flow: "decide", status: "completed" })).toEqual(older);
  });

  test("pins form a stack that other workers see and old executions replay", async () => {
    const read = defineFlow("read", (ctx) => ctx.pinned("p"));
    const open = await looms(kind);
    const [admin, worker] = [await open([], { worker: false }), await open([read])];
    expect(await worker.run(read)).toBeUndefined();
    await admin.pin("p", { n: 1 }, { by: "release" });
    await expect.poll(() => worker.run(read)).toEqual({ n: 1 });
    await worker.run(read, undefined, { id: "old" });
    await admin.pin("p", { n: 2 }, { expectedRevision: 1 });
    expect(await codeOf(worker.pin("p", { n: 3 }, { expectedRevision: 1 }))).toBe("PIN_CONFLICT");
    expect(await (await open([read], { worker: false })).replay("old")).toEqual({ ok: true });
    await admin.rollback("p");
    await admin.rollback("p");
    expect(await codeOf(admin.rollback("p"))).toBe("PIN_CONFLICT");
    expect((await worker.pins()).map(({ action, manifest }) => [action, manifest?.n])).toEqual([
      ["pin", 1],
      ["pin", 2],
      ["rollback", 1],
      ["rollback", undefined],
    ]);
  });
});
