import { setTimeout as sleep } from "node:timers/promises";
import { createLoom, defineFlow, LIMITS, openStore } from "loom-runtime";
import { describe, expect, test, vi } from "vitest";
import { eventsOf, looms, never, openLoom } from "../support/looms.ts";
import { freshStore, STORE_KINDS } from "../support/stores.ts";

describe.each(STORE_KINDS)("flows on %s", (kind) => {
  test("a decision and two steps cost three commits, and each step starts after its own", async () => {
    const store = await openStore(await freshStore(kind));
    const log = [];
    const append = async (request) => {
      const result = await store.append(request);
      log.push(request.events.map(({ type }) => type).join());
      return result;
    };
    const flow = defineFlow("three", async (ctx) => {
      await ctx.decide("route", () => "a");
      await ctx.step("one", () => log.push("one"));
      await ctx.step("two", () => log.push("two"));
    });
    const loom = await createLoom({ store: { ...store, append }, flows: [flow] });
    await loom.run(flow);
    expect(log).toEqual([
      "execution.started,decision.recorded",
      "one",
      "step.completed",
      "two",
      "step.completed,execution.completed",
    ]);
    await loom.close();
    await store.close();
  });

  test("one id is one execution", async () => {
    const [decider, body] = [vi.fn(() => "a"), vi.fn(() => 1)];
    const flow = defineFlow("once", async (ctx, input) => [
      input,
      await ctx.decide("d", decider),
      await ctx.step("s", body),
    ]);
    const other = defineFlow("other", () => 0);
    const loom = await openLoom(kind, [flow, other]);
    const results = await Promise.all([1, 2, 3].map(() => loom.run(flow, { a: 1, b: 2 }, { id: "x" })));
    results.push(await loom.run(flow, { b: 2, a: 1 }, { id: "x" }));
    expect(results).toEqual(Array(4).fill([{ a: 1, b: 2 }, "a", 1]));
    expect([decider.mock.calls.length, body.mock.calls.length]).toEqual([1, 1]);
    await expect(loom.run(flow, { a: 2 }, { id: "x" })).rejects.toMatchObject({ code: "EXECUTION_CONFLICT" });
    await expect(loom.run(other, { a: 1, b: 2 }, { id: "x" })).rejects.toThrow('for flow "once"');
  });

  test("another process starts, lists and awaits executions", async () => {
    const flow = defineFlow("double", (ctx, n) =>
      ctx.step("s", () => (n < 0 ? Promise.reject(new RangeError("negative")) : n * 2)),
    );
    const open = await looms(kind);
    const client = await open([], { worker: false });
    for (const n of [1, -1, 3]) await client.start(flow, n, { id: `n${n}` });
    expect(await client.status("n1")).toMatchObject({ flow: "double", version: "1", status: "queued" });
    await open([flow]);
    expect(await Promise.all([client.result("n1"), client.result("n3"), client.run(flow, 5, { id: "n5" })])).toEqual([
      2, 6, 10,
    ]);
    await expect(client.result("n-1")).rejects.toThrow(RangeError);
    const ids = async (filter) => (await client.list(filter)).map(({ id }) => id);
    expect(await ids({ limit: 2 })).toEqual(["n5", "n3"]);
    expect(await ids({ after: "n3", status: "completed" })).toEqual(["n1"]);
    expect([await ids({ status: ["failed"] }), await ids({ status: "running" }), await ids({ flow: "none" })]).toEqual([
      ["n-1"],
      [],
      [],
    ]);
    await expect(client.result("nobody")).rejects.toMatchObject({ code: "EXECUTION_NOT_FOUND" });
  });

  test("reads a window of one execution's events", async () => {
    const flow = defineFlow("steps", async (ctx) => {
      for (let i = 0; i < 5; i++) await ctx.step("s", () => i);
    });
    const loom = await openLoom(kind, [flow]);
    await loom.run(flow, undefined, { id: "x" });
    const seqs = async (filter) => {
      const found = [];
      for await (const { seq } of loom.events({ executionId: "x", ...filter })) found.push(seq);
      return found;
    };
    expect(await seqs({ after: 2, limit: 2 })).toEqual([3, 4]);
    expect(await seqs({ after: 5, limit: 2 ** 40, types: ["step.completed"] })).toEqual([6]);
    expect(await seqs({ after: 2 ** 40 })).toEqual([]);
    await expect(seqs({ limit: -1 })).rejects.toThrow("limit must be");
    await expect(seqs({ executionId: undefined, after: 1 })).rejects.toThrow("executionId");
  });

  test("a step retries with growing pauses and one idempotency key", async () => {
    const attempts = [];
    const flow = defineFlow("flaky", async (ctx) => {
      const body = ({ attempt, idempotencyKey }) => {
        attempts.push({ attempt, idempotencyKey });
        if (attempt < 3) throw new Error("again");
      };
      await ctx.step("s", body, { retry: { attempts: 3, backoffMs: 20, factor: 3 } });
      return ctx.step("s", ({ idempotencyKey }) => idempotencyKey);
    });
    const loom = await openLoom(kind, [flow]);
    const otherKey = await loom.run(flow, undefined, { id: "x" });
    expect(attempts.map(({ attempt }) => attempt)).toEqual([1, 2, 3]);
    expect(new Set([otherKey, ...attempts.map(({ idempotencyKey }) => idempotencyKey)]).size).toBe(2);
    const [first, second, done] = await eventsOf(loom, "x", "step.retrying", "step.completed");
    expect(second.at).toBeGreaterThanOrEqual(first.wakeAt);
    expect(done.at - first.at).toBeGreaterThanOrEqual(79);
  });

  test("a step gives up when told to, when out of attempts, and on a timeout", async () => {
    const signals = [];
    const fail = vi.fn(() => Promise.reject(Object.assign(new Error("no"), { code: "FATAL" })));
    const flow = defineFlow("failing", (ctx) => {
      const steps = [
        ctx.step("a", fail, { retry: { attempts: 5, when: (error) => error.code !== "FATAL" } }),
        ctx.step("b", ({ signal }) => signals.push(signal) && never(), {
          timeout: 10,
          retry: { attempts: 2, backoffMs: 0 },
        }),
        ctx.step("c", () => ({ at: [() => {}] }), { retry: { attempts: 5, backoffMs: 60_000 } }),
      ];
      return Promise.all(steps.map((step) => step.catch((error) => error.code)));
    });
    expect(await (await openLoom(kind, [flow])).run(flow)).toEqual(["FATAL", "STEP_TIMEOUT", "UNSTORABLE_VALUE"]);
    expect(fail).toHaveBeenCalledOnce();
    expect(signals.map((signal) => signal.aborted)).toEqual([true, true]);
  });

  test("a failure that the flow awaits only later is no unhandled rejection", async () => {
    const flow = defineFlow("late", async (ctx) => {
      const early = ctx.step("early", () => Promise.reject(new Error("early")));
      await ctx.sleep("meanwhile", 30);
      await early;
    });
    await expect((await openLoom(kind, [flow])).run(flow)).rejects.toThrow("early");
  });

  test("ctx is refused inside a step or a decider, before and after an await", async () => {
    const flow = defineFlow("nested", (ctx) => {
      const calls = [
        ctx.step("a", () => ctx.step("inner", () => 1)),
        ctx.step("b", () => sleep(5).then(() => ctx.sleep("inner", 1))),
        ctx.step("c", () => Promise.resolve().then(() => ctx.random())),
        ctx.decide("d", () => ctx.uuid()),
        ctx.decide("e", async () => (await null) ?? ctx.random()),
      ];
      return Promise.all(calls.map((call) => call.catch((error) => error.code)));
    });
    expect(await (await openLoom(kind, [flow])).run(flow)).toEqual(Array(5).fill("CONTEXT_MISUSE"));
  });

  test("an override takes the decider's place and has no propensity", async () => {
    const options = {
      alternatives: ["a", "b"],
      context: { n: 1 },
      unit: "u",
      policy: { id: "p", version: "1", propensity: 0.5 },
    };
    const flow = defineFlow("choose", async (ctx) => [
      await ctx.decide("d", () => "a", options),
      await ctx.decide("d", () => "a", options),
    ]);
    const loom = await openLoom(kind, [flow]);
    expect(await loom.run(flow, undefined, { id: "x", override: { "d#2": "b" } })).toEqual(["a", "b"]);
    const [first, second] = await eventsOf(loom, "x", "decision.recorded");
    expect(first).toMatchObject({ id: "d", name: "d", choice: "a", ...options });
    expect(second).toMatchObject({ id: "d#2", name: "d", overridden: true });
    expect(second.policy).toBeUndefined();
    await expect(loom.run(flow, undefined, { override: { d: "z" } })).rejects.toThrow('action "z" is not one of');
  });

  test("odds that cannot be true are refused, and so are bad names and sizes", async () => {
    const decide = (odds) => (ctx) =>
      ctx.decide("d", () => "a", { alternatives: ["a", "b"], policy: { id: "p", version: "1", ...odds } });
    const cases = [
      [decide({ propensity: 0 }), /propensity must be/],
      [decide({ propensity: 1.2 }), /propensity must be/],
      [decide({ probabilities: [0.5, 0.4] }), /sum to 0.9/],
      [decide({ probabilities: [0, 1] }), /no chance/],
      [decide({ propensity: 0.2, probabilities: [0.5, 0.5] }), /propensity is 0.2/],
      [(ctx) => ctx.decide("d", () => 1, { context: { at: new Date() } }), /context.at is a Date/],
      [(ctx) => ctx.step("a#2", () => 1), /Drop the "#"/],
      [(ctx) => ctx.step("n".repeat(LIMITS.nameLength + 1), () => 1), /Shorten/],
      [(ctx) => ctx.step("s", () => 1, { retry: 3 }), /attempts: 3/],
      [(ctx) => ctx.step("s", () => "x".repeat(LIMITS.payloadLength)), /larger than/],
      [(ctx) => ctx.sleep("s", Number.NaN), /finite number/],
    ];
    const flow = defineFlow("bad", (ctx, index) => cases[index][0](ctx));
    const loom = await openLoom(kind, [flow]);
    for (const [index, [, message]] of cases.entries()) await expect(loom.run(flow, index)).rejects.toThrow(message);
    await expect(loom.run(flow, 0, { id: "a\0b" })).rejects.toThrow(/control character/);
    await expect(loom.run(flow, () => {})).rejects.toMatchObject({ code: "UNSTORABLE_VALUE" });
    await expect(loom.run(defineFlow("stranger", () => 1))).rejects.toThrow(/not known here/);
    expect(await loom.list()).toHaveLength(cases.length);
  });

  test("a flow that never ends is stopped at the limit of events", async () => {
    const flow = defineFlow("endless", async (ctx) => {
      for (;;) await ctx.decide("d", () => 1);
    });
    await expect((await openLoom(kind, [flow])).run(flow)).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  });
});
