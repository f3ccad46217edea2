import { setTimeout as sleep } from "node:timers/promises";
import { createLoom, defineFlow, openStore } from "loom-runtime";
import { describe, expect, test, vi } from "vitest";
import { eventsOf, gate, looms, never, openLoom } from "../support/looms.ts";
import { freshStore, STORE_KINDS } from "../support/stores.ts";

const DAY = 86_400_000;

describe.each(STORE_KINDS)("waits on %s", (kind) => {
  test("signals sent before their waits are kept in order, once per key", async () => {
    const ready = gate();
    const flow = defineFlow("f", async (ctx) => {
      await ctx.step("busy", () => ready.opened);
      return [...(await Promise.all([ctx.waitFor("n"), ctx.waitFor("n")])), await ctx.waitFor("n", { timeout: 20 })];
    });
    const loom = await openLoom(kind, [flow]);
    const principal = { id: "u", tenant: "t" };
    await loom.start(flow, undefined, { id: "x", principal });
    expect(await loom.signal("x", "n", null, { key: "k", principal })).toEqual({ accepted: true });
    expect(await loom.signal("x", "n", "again", { key: "k" })).toEqual({ accepted: false });
    await loom.signal("x", "n", 2);
    ready.open();
    expect(await loom.result("x")).toEqual([{ payload: null, sender: principal }, { payload: 2 }, { timedOut: true }]);
    expect(await loom.signal("x", "n", null, { key: "k" })).toEqual({ accepted: false });
    await expect(loom.signal("x", "n")).rejects.toMatchObject({ code: "EXECUTION_STATE" });
  });

  test("over downtime a timer is kept, and waits end in the order in which they came due", async () => {
    const flow = defineFlow("f", async (ctx) => {
      const first = await ctx.waitFor("n", { timeout: 600 });
      return [first, await ctx.waitFor("n", { timeout: 0 })];
    });
    const open = await looms(kind);
    const before = await open([flow]);
    for (const id of ["early", "late"]) await before.start(flow, undefined, { id });
    await before.close();
    const client = await open([], { worker: false });
    await client.signal("early", "n", "in time");
    await sleep(650);
    await client.signal("late", "n", "too late");
    const after = await open([flow]);
    expect(await after.result("early")).toEqual([{ payload: "in time" }, { timedOut: true }]);
    expect(await after.result("late")).toEqual([{ timedOut: true }, { payload: "too late" }]);
    expect(await after.replay("late")).toEqual({ ok: true });
  });

  test("a signal that was sent in time beats the timeout before any poll has found it", async () => {
    const store = await openStore(await freshStore(kind));
    store.executions.withMail = async () => [];
    const sent = gate();
    const flow = defineFlow("f", (ctx) =>
      ctx.step("s", () => sent.opened).then(() => ctx.waitFor("n", { timeout: 0 })),
    );
    const loom = await createLoom({ store, flows: [flow] });
    const { id } = await loom.start(flow);
    await loom.signal(id, "n", "in time");
    sent.open();
    expect(await loom.result(id)).toEqual({ payload: "in time" });
    await loom.close();
    await store.close();
  });

  test("a 30-day sleep does not fire, parked or beside a running step", async () => {
    const woke = vi.fn();
    const flow = defineFlow("f", (ctx, busy) =>
      Promise.all([ctx.sleep("month", 30 * DAY).then(woke), busy && ctx.step("s", never)]),
    );
    const loom = await openLoom(kind, [flow]);
    await loom.start(flow, false, { id: "parked" });
    await loom.start(flow, true);
    await sleep(150);
    expect(woke).not.toHaveBeenCalled();
    const { wakeAt, startedAt } = await loom.status("parked");
    expect((wakeAt - startedAt) / DAY).toBeCloseTo(30, 3);
  });

  test("parking throws nothing into the flow, and leaves nothing in memory to resume", async () => {
    const trace = [];
    const flow = defineFlow("f", async (ctx) => {
      trace.push("enter");
      try {
        await ctx.sleep("nap", 400);
      } catch {
        trace.push("catch");
      } finally {
        trace.push("finally");
      }
    });
    await (await openLoom(kind, [flow])).run(flow);
    expect(trace).toEqual(["enter", "enter", "finally"]);
  });

  test("a race's losers do not keep the execution open", async () => {
    let signal: AbortSignal;
    const hang = (attempt) => {
      signal = attempt.signal;
      return never();
    };
    const flow = defineFlow("f", (ctx) =>
      Promise.race([ctx.waitFor("n"), ctx.sleep("day", DAY), ctx.step("slow", hang), ctx.step("quick", () => "quick")]),
    );
    expect(await (await openLoom(kind, [flow])).run(flow)).toBe("quick");
    expect(signal.aborted).toBe(true);
  });

  const helper = async (ctx) => {
    await ctx.sleep("short", 1);
  };
  test.each([
    ["a timer", (ctx) => Promise.race([ctx.waitFor("n"), ctx.sleep("short", 1)])],
    [
      "a timer, both tagged",
      (ctx) => Promise.race([ctx.waitFor("n").then(() => "signal"), ctx.sleep("short", 1).then(() => "timer")]),
    ],
    ["a step, in Promise.any", (ctx) => Promise.any([ctx.waitFor("n", { timeout: DAY }), ctx.step("s", () => 1)])],
    ["an async function", (ctx) => Promise.race([ctx.waitFor("n"), helper(ctx)])],
  ])("a wait that lost to %s does not swallow a signal sent before the next wait", async (_, race) => {
    const flow = defineFlow("f", async (ctx) => {
      await race(ctx);
      await ctx.waitFor("between");
      return ctx.waitFor("n", { timeout: 100 });
    });
    const loom = await openLoom(kind, [flow]);
    await loom.start(flow, undefined, { id: "x" });
    await expect.poll(async () => (await eventsOf(loom, "x", "wait.started")).length).toBe(2);
    await loom.signal("x", "n", "mine");
    await expect.poll(async () => (await eventsOf(loom, "x", "signal.received")).length).toBe(1);
    await loom.signal("x", "between");
    expect(await loom.result("x")).toEqual({ payload: "mine" });
    expect(await loom.replay("x")).toEqual({ ok: true });
  });

  test.each([
    ["awaited", (_, wait) => wait],
    ["awaited by a keyword", async (_, wait) => await wait],
    ["raced again", (ctx, wait) => Promise.race([wait, ctx.sleep("long", DAY)])],
    ["joined with others", (ctx, wait) => Promise.all([wait, helper(ctx)]).then(([first]) => first)],
  ])("a wait that lost and is then %s takes its signal, once", async (_, resume) => {
    const flow = defineFlow("f", async (ctx) => {
      const wait = ctx.waitFor("n");
      await Promise.race([wait, ctx.sleep("short", 1)]);
      return [await resume(ctx, wait), await ctx.waitFor("n", { timeout: 10 })];
    });
    const loom = await openLoom(kind, [flow]);
    await loom.start(flow, undefined, { id: "x" });
    await expect.poll(async () => (await eventsOf(loom, "x", "sleep.ended")).length).toBeGreaterThan(0);
    await loom.signal("x", "n", 1);
    expect(await loom.result("x")).toEqual([{ payload: 1 }, { timedOut: true }]);
  });

  test("a losing branch that still awaits its wait yields to a newer wait", async () => {
    const flow = defineFlow("f", async (ctx) => {
      await Promise.race([(async () => await ctx.waitFor("n"))(), ctx.sleep("short", 1)]);
      return ctx.waitFor("n");
    });
    const loom = await openLoom(kind, [flow]);
    await loom.start(flow, undefined, { id: "x" });
    await expect.poll(async () => (await eventsOf(loom, "x", "wait.started")).length).toBe(2);
    await loom.signal("x", "n", "mine");
    expect(await loom.result("x")).toEqual({ payload: "mine" });
  });

  test("a flood of signals from two processes arrives whole", async () => {
    const flow = defineFlow("f", async (ctx) => {
      let sum = 0;
      for (let i = 0; i < 200; i++) sum += (await ctx.waitFor("n")).payload;
      return sum;
    });
    const open = await looms(kind);
    const both = [await open([flow]), await open([flow])];
    await both[0].start(flow, undefined, { id: "x" });
    await Promise.all(Array.from({ length: 200 }, (_, i) => sleep(i).then(() => both[i % 2].signal("x", "n", i))));
    expect(await both[1].result("x")).toBe(19_900);
  });
});
