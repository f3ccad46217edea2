import { createLoom, defineFlow } from "loom-runtime";
import { describe, expect, test, vi } from "vitest";
import { eventsOf, openLoom, reaches } from "../support/looms.ts";
import { STORE_KINDS } from "../support/stores.ts";

const failOnce = (value) => vi.fn(() => value).mockRejectedValueOnce(new Error("down"));

describe.each(STORE_KINDS)("retry, fork and compact on %s", (kind) => {
  test("a retry runs the failed step again, and keeps what came before and beside it", async () => {
    const [decider, before, beside, flaky] = [
      vi.fn(Math.random),
      vi.fn(() => "before"),
      vi.fn(() => "beside"),
      failOnce("ok"),
    ];
    const flow = defineFlow("f", async (ctx) => {
      await ctx.decide("d", decider);
      await ctx.step("before", before);
      const branch = async () => {
        await ctx.sleep("later", 30);
        ctx.note("n", 1);
        return [await ctx.step("beside", beside), (await ctx.waitFor("go")).payload];
      };
      const settled = await Promise.allSettled([ctx.step("flaky", flaky), branch()]);
      if (settled[0].reason) throw new Error("wrapped", { cause: settled[0].reason });
      return settled.map(({ value }) => value);
    });
    const loom = await openLoom(kind, [flow]);
    await loom.start(flow, undefined, { id: "x" });
    await loom.signal("x", "go", "signal");
    await expect(loom.result("x")).rejects.toThrow("wrapped");
    await loom.retry("x");
    expect(await loom.result("x")).toEqual(["ok", ["beside", "signal"]]);
    expect([decider, before, beside, flaky].map((body) => body.mock.calls.length)).toEqual([1, 1, 1, 2]);
    expect(await eventsOf(loom, "x", "note.recorded")).toHaveLength(1);
    expect(await loom.replay("x")).toEqual({ ok: true });
    await expect(loom.retry("x")).rejects.toMatchObject({ code: "EXECUTION_STATE" });
  });

  test("what a failure caused is not mistaken for the success path after a retry", async () => {
    const sent = [];
    const charge = failOnce();
    const flow = defineFlow("f", async (ctx) => {
      const notify = (text) => ctx.step("notify", ({ idempotencyKey }) => sent.push([text, idempotencyKey]));
      try {
        await ctx.step("charge", charge);
      } catch (error) {
        await notify("failed");
        throw error;
      }
      await notify("paid");
    });
    const loom = await openLoom(kind, [flow]);
    await expect(loom.run(flow, undefined, { id: "x" })).rejects.toThrow("down");
    await loom.retry("x");
    await loom.result("x");
    expect(sent.map(([text]) => text)).toEqual(["failed", "paid"]);
    expect(sent[0][1]).not.toBe(sent[1][1]);
  });

  test.each([false, true])(
    "retrying a parent resumes its failed child (child retried first: %s)",
    async (childFirst) => {
      const flaky = failOnce("ok");
      const child = defineFlow("child", (ctx) => ctx.step("s", flaky));
      const parent = defineFlow("parent", (ctx) => ctx.child(child));
      const loom = await openLoom(kind, [parent, child]);
      await expect(loom.run(parent, undefined, { id: "x" })).rejects.toThrow("down");
      const [{ id }] = await loom.list({ parentId: "x" });
      if (childFirst) await loom.retry(id).then(() => loom.result(id));
      await loom.retry("x");
      expect(await loom.result("x")).toBe("ok");
      expect(await loom.list()).toHaveLength(2);
    },
  );

  test("a fork shares the past and takes another choice", async () => {
    const before = vi.fn(Math.random);
    const flow = defineFlow("f", async (ctx) => ({
      past: [await ctx.step("before", before), (await ctx.waitFor("go")).payload, ctx.uuid()],
      choice: await ctx.decide("route", () => "small", { alternatives: ["small", "large"] }),
      fresh: [await ctx.step("after", ({ idempotencyKey }) => idempotencyKey), ctx.uuid()],
    }));
    const loom = await openLoom(kind, [flow]);
    await loom.start(flow, undefined, { id: "x" });
    await loom.signal("x", "go", "hello");
    const original = await loom.result("x");
    const options = { id: "y", override: { route: "large" } };
    expect([await loom.fork("x", options), await loom.fork("x", options)]).toEqual([{ id: "y" }, { id: "y" }]);
    const forked = await loom.result("y");
    expect(forked).toMatchObject({ past: original.past, choice: "large" });
    expect(new Set([...original.fresh, ...forked.fresh]).size).toBe(4);
    expect(before).toHaveBeenCalledOnce();
    expect(await loom.replay("y")).toEqual({ ok: true });
    await expect(loom.fork("x", { override: { rout: "large" } })).rejects.toThrow('decided ["route"]');
    await expect(loom.fork("x", { override: { route: "huge" } })).rejects.toThrow("is not one of");
    await expect(loom.fork("x", { ...options, id: "x" })).rejects.toMatchObject({ code: "EXECUTION_CONFLICT" });
  });

  test("compaction drops finished executions' step values and nothing else", async () => {
    const flow = defineFlow("f", async (ctx, wait) => {
      await ctx.decide("d", () => "a", { context: { n: 1 } });
      await ctx.step("s", () => "secret");
      return wait ? ctx.waitFor("go") : "result";
    });
    const loom = await openLoom(kind, [flow]);
    await loom.run(flow, false, { id: "done" });
    await loom.start(flow, true, { id: "open" });
    await reaches(loom, "open", "waiting");
    expect(await loom.compact({ olderThan: 60_000 })).toEqual({ compacted: 0 });
    expect([await loom.compact({ olderThan: 0 }), await loom.compact({ olderThan: 0 })]).toEqual([
      { compacted: 1 },
      { compacted: 0 },
    ]);
    expect(JSON.stringify(await eventsOf(loom, "done"))).not.toContain("secret");
    expect(JSON.stringify(await eventsOf(loom, "open"))).toContain("secret");
    expect(await loom.run(flow, false, { id: "done" })).toBe("result");
    expect(await loom.recordOutcome("done", { decisionId: "d", key: "k", score: 1 })).toEqual({ appended: true });
    await expect(loom.fork("done", { override: { d: "b" } })).rejects.toThrow(/compaction/);
  });

  test("compaction goes on from where it last got to", async () => {
    const HOUR = 3_600_000;
    const flow = defineFlow("f", (ctx) => ctx.step("s", () => 1));
    const today = await openLoom(kind, [flow]);
    await today.run(flow, null, { id: "x" });
    const read = vi.fn(today.store.read);
    const store = { ...today.store, read, now: () => today.store.now() + 24 * HOUR };
    const tomorrow = await createLoom({ store, worker: false });
    expect(await tomorrow.compact({ olderThan: 25 * HOUR })).toEqual({ compacted: 0 });
    expect(await tomorrow.compact({ olderThan: 23 * HOUR })).toEqual({ compacted: 1 });
    read.mockClear();
    expect(await tomorrow.compact({ olderThan: 0 })).toEqual({ compacted: 0 });
    expect(read.mock.calls.map(([stream]) => stream)).not.toContain("execution/x");
  });
});
