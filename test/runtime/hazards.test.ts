import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { createLoom, defineFlow, openStore } from "loom-runtime";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { gate, looms, never, openLoom, reaches } from "../support/looms.ts";
import { freshStore, STORE_KINDS } from "../support/stores.ts";

describe.each(STORE_KINDS)("hazards on %s", (kind) => {
  /** A Loom on a store of which some methods are replaced, and a second one on the store as it is. */
  async function withStore(flows, replace, options) {
    const store = await openStore(await freshStore(kind));
    onTestFinished(() => store.close());
    const open = async (given) => {
      const loom = await createLoom(given);
      onTestFinished(() => loom.close({ graceMs: 0 }));
      return loom;
    };
    return {
      loom: await open({ store: { ...store, ...replace(store) }, flows, ...options }),
      other: await open({ store, flows, worker: false }),
    };
  }

  test("a step that a close kept from starting is not parked behind a wait", async () => {
    const flow = defineFlow("f", (ctx) => Promise.race([ctx.step("s", () => "ran"), ctx.waitFor("abort")]));
    const committing = gate();
    const { loom, other } = await withStore([flow], (store) => ({
      append: (request) => committing.open() ?? store.append(request),
    }));
    await Promise.all([loom.start(flow, undefined, { id: "x" }), committing.opened.then(() => loom.close())]);
    await other.drain();
    expect((await other.status("x")).status).toBe("completed");
  });

  test("results that are held back for their size are not parked behind a wait", async () => {
    const large = "x".repeat(12_000_000);
    const flow = defineFlow("f", async (ctx) => {
      void ctx.waitFor("abort");
      return (await Promise.all([1, 2, 3, 4].map(() => ctx.step("s", () => large)))).length;
    });
    const loom = await openLoom(kind, [flow], { worker: false });
    const { id } = await loom.start(flow);
    await loom.drain();
    expect((await loom.status(id)).status).toBe("completed");
  });

  test("a worker that missed a cancellation still aborts the step, and tells its caller", async () => {
    const began = gate<AbortSignal>();
    const flow = defineFlow("f", (ctx) => ctx.step("s", ({ signal }) => began.open(signal) ?? never()));
    // As in a stall, it does not see the message before the canceller has stopped waiting for it.
    const { loom, other } = await withStore([flow], ({ executions }) => ({
      executions: new Proxy(executions, {
        get: (target, key) => (key === "withMail" ? async () => [] : (target[key].bind?.(target) ?? target[key])),
      }),
    }));
    const result = loom.run(flow, undefined, { id: "x" }).catch((error) => error.code);
    const signal = await began.opened;
    await other.cancel("x");
    await expect.poll(() => signal.reason?.code, { timeout: 5000 }).toBe("EXECUTION_CANCELLED");
    expect(await result).toBe("EXECUTION_CANCELLED");
  });

  test("a fork has had the signal keys of the history that it shares", async () => {
    const flow = defineFlow("f", async (ctx) => [
      (await ctx.waitFor("n")).payload,
      await ctx.decide("d", () => "a"),
      (await ctx.waitFor("n")).payload,
    ]);
    const loom = await openLoom(kind, [flow]);
    await loom.start(flow, undefined, { id: "x" });
    for (const key of ["one", "two"]) await loom.signal("x", "n", key, { key });
    await loom.result("x");
    await loom.fork("x", { id: "y", override: { d: "b" } });
    expect(await loom.signal("y", "n", "again", { key: "one" })).toEqual({ accepted: false });
    await loom.signal("y", "n", "new", { key: "two" });
    expect(await loom.result("y")).toEqual(["one", "b", "new"]);
  });

  test("a message that cannot be read halts its execution, not the process", async () => {
    const flow = defineFlow("f", (ctx) => ctx.waitFor("n"));
    const loom = await openLoom(kind, [flow]);
    await loom.start(flow, undefined, { id: "x" });
    await loom.store.executions.send({ stream: "execution/x", key: "k", type: "signal", at: 0, data: "{" });
    await expect.poll(async () => (await loom.status("x")).status, { timeout: 5000 }).toBe("halted");
  });

  test("an onError that throws does not stop the worker", async () => {
    const flow = defineFlow("f", (ctx) => ctx.step("s", () => "done"));
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const { loom } = await withStore(
      [flow],
      ({ append }) => ({
        append: vi.fn(append).mockImplementationOnce(append).mockRejectedValueOnce(new Error("full")),
      }),
      { leaseMs: 300, onError: (error) => error.response.status },
    );
    await loom.start(flow, undefined, { id: "x" });
    await reaches(loom, "x", "completed");
    expect(warn).toHaveBeenCalledWith("full", "LoomWarning");
  });

  test("a step never sees the async context of another caller", async () => {
    const request = new AsyncLocalStorage();
    onTestFinished(() => request.disable());
    const flow = defineFlow("f", async (ctx) => [request.getStore(), await ctx.step("s", () => request.getStore())]);
    const loom = await openLoom(kind, [flow]);
    const seen = await Promise.all(["a", "b"].map((tenant) => request.run(tenant, () => loom.run(flow))));
    expect(seen.flat()).toEqual(Array(4).fill(undefined));
  });

  test("a drain cannot begin while its Loom closes", async () => {
    const loom = await (await looms(kind))([defineFlow("f", never)], { worker: false });
    const closing = loom.close();
    const drained = loom.drain().catch((error) => error.code);
    expect(await Promise.race([drained, sleep(5000, "hangs", { ref: false })])).toBe("CLOSED");
    await closing;
  });

  test("a parent is not replayed over and over to make room for its many children", async () => {
    const child = defineFlow("child", (ctx, n) => ctx.step("s", () => sleep(n % 5)));
    const body = vi.fn((ctx) => Promise.all(Array.from({ length: 300 }, (_, n) => ctx.child(child, n))));
    const parent = defineFlow("parent", body);
    expect(await (await openLoom(kind, [parent, child], { concurrency: 10 })).run(parent)).toHaveLength(300);
    expect(body.mock.calls.length).toBeLessThan(10);
  });

  test("outcomes that arrive together for one execution share a commit, and are judged one by one", async () => {
    const flow = defineFlow("f", (ctx) => ctx.decide("d", () => "a"));
    let append: ReturnType<typeof vi.fn>;
    const { loom } = await withStore([flow], (store) => {
      append = vi.fn(store.append);
      return { append };
    });
    await loom.run(flow, undefined, { id: "x" });
    append.mockClear();
    const record = (key, score, caller) =>
      loom.recordOutcome("x", { key, score }, caller).then(
        ({ appended }) => appended,
        (error) => error.code,
      );
    const many = Array.from({ length: 60 }, (_, n) => record(`k${n}`, 1));
    const odd = [record("k5", 1), record("k5", 0), record("mine", 1, { principal: { id: "u", tenant: "t" } })];
    expect(await Promise.all(many)).toEqual(Array(60).fill(true));
    expect(await Promise.all(odd)).toEqual([false, "OUTCOME_REFUSED", "EXECUTION_DENIED"]);
    expect(append.mock.calls.length).toBeLessThan(3);
  });
});

test("an argument in the wrong place is refused, not ignored", async () => {
  const flow = defineFlow("f", (ctx, use) => uses[use]?.(ctx));
  const uses = [
    (ctx) => ctx.waitFor("n", 5000),
    (ctx) => ctx.waitFor("n", { timeoutMs: 5000 }),
    (ctx) => ctx.step("s", () => 1, { retries: 3 }),
    (ctx) => ctx.step("s", () => 1, { retry: { attempts: 3, when: true } }),
    (ctx) => ctx.decide("d", () => 1, [1, 2]),
    (ctx) => ctx.outcome(1),
  ];
  const loom = await openLoom("sqlite", [flow]);
  await loom.run(flow, -1, { id: "x" });
  const user = { id: "u", tenant: "t" };
  const calls = [
    ...uses.map((_, use) => () => loom.run(flow, use)),
    () => loom.run(flow, -1, "order-7"),
    () => loom.run(flow, -1, user),
    () => loom.result("x", user),
    () => loom.list(null),
    () => loom.recordOutcome("x"),
    () => loom.recordOutcome("x", { key: "k", score: 1, decision: "route" }),
    () => loom.recordOutcome("x", { key: "k", score: 1, principal: user }),
    () => loom.events("x").pages().next(),
    () => loom.events({ types: "step.completed" }).pages().next(),
    () => createLoom(),
    () => createLoom({ store: ":memory:", flows: flow }),
    () => createLoom({ store: ":memory:", access: { rules: { read: "tenant" }, strict: true } }),
  ];
  const codes = calls.map(async (call) => Promise.race([call(), sleep(5000, 0, { ref: false })]));
  expect((await Promise.allSettled(codes)).map(({ reason }) => reason?.code)).toEqual(calls.map(() => "INVALID_INPUT"));
});
