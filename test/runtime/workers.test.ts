import { setTimeout as sleep } from "node:timers/promises";
import { createLoom, defineFlow, openStore } from "loom-runtime";
import { describe, expect, test, vi } from "vitest";
import { gate, looms, never, openLoom } from "../support/looms.ts";
import { freshStore, STORE_KINDS } from "../support/stores.ts";

describe.each(STORE_KINDS)("workers on %s", (kind) => {
  test("no more executions run at once than the limit", async () => {
    let [running, most] = [0, 0];
    const flow = defineFlow("f", (ctx, n) =>
      ctx.step("s", async () => {
        most = Math.max(most, ++running);
        await sleep(5);
        running--;
        return n;
      }),
    );
    const loom = await openLoom(kind, [flow], { concurrency: 3 });
    const inputs = Array.from({ length: 40 }, (_, n) => n);
    expect(await Promise.all(inputs.map((n) => sleep(n).then(() => loom.run(flow, n))))).toEqual(inputs);
    expect(most).toBe(3);
  });

  test("executions that have outlived several workers take turns, while others run beside them", async () => {
    const store = await openStore(await freshStore(kind));
    const [running, finish] = [[], gate()];
    const flow = defineFlow("f", (ctx) => ctx.step("s", () => running.push(ctx.executionId) && finish.opened));
    const client = await createLoom({ store, worker: false });
    for (const id of ["a", "b"]) await client.start(flow, undefined, { id });
    for (let deaths = 0; deaths < 4; deaths++) {
      await sleep(5);
      expect(await store.executions.claim({ worker: "dead", flows: [flow], limit: 2 })).toHaveLength(2);
      await store.executions.renew(`reaper ${deaths}`, 1);
    }
    await client.start(flow, undefined, { id: "fresh" });
    const loom = await createLoom({ store, flows: [flow] });
    await expect.poll(() => running).toContain("fresh");
    await sleep(300);
    expect(running).toHaveLength(2);
    finish.open();
    await Promise.all([loom.result("a"), loom.result("b")]);
    await Promise.all([loom.close(), client.close()]);
    await store.close();
  });

  test("closing lets a running step finish, starts no other, and hands the rest over", async () => {
    const [began, finish] = [gate(), gate()];
    const first = vi.fn(() => began.open() ?? finish.opened);
    const flowOn = (name) =>
      defineFlow("f", (ctx) => ctx.step("first", first).then(() => ctx.step("second", () => name)));
    const open = await looms(kind);
    const flow = flowOn("old");
    const old = await open([flow], { leaseMs: 600_000 });
    const waiting = old.run(flow, undefined, { id: "x" }).catch((error) => error.code);
    await began.opened;
    const closing = old.close({ graceMs: 60_000 });
    finish.open();
    await closing;
    expect(await waiting).toBe("CLOSED");
    await expect(old.run(flow)).rejects.toMatchObject({ code: "CLOSED" });
    expect(await (await open([flowOn("new")])).result("x")).toBe("new");
    expect(first).toHaveBeenCalledOnce();
  });

  test("a step cut short by a close is neither a failure nor an attempt", async () => {
    const began = gate();
    const open = await looms(kind);
    const hanging = defineFlow("f", (ctx) =>
      ctx.step("s", ({ signal }) => began.open() ?? sleep(60_000, 0, { signal })),
    );
    const old = await open([hanging], { leaseMs: 600_000 });
    await old.start(hanging, undefined, { id: "x" });
    await began.opened;
    await old.close({ graceMs: 10 });
    expect(await (await open([defineFlow("f", (ctx) => ctx.step("s", ({ attempt }) => attempt))])).result("x")).toBe(1);
  });

  test("drain does what is due, children included, and holds nothing after", async () => {
    const child = defineFlow("child", (ctx) => ctx.step("s", () => 1));
    const flow = defineFlow("f", async (ctx, kind) =>
      kind === "child" ? ctx.child(child) : kind === "sleep" ? ctx.sleep("s", 60_000) : ctx.step("s", never),
    );
    const loom = await openLoom(kind, [flow, child], { worker: false });
    const statuses = async () =>
      Object.fromEntries((await loom.list({ flow: "f" })).map(({ id, status }) => [id, status]));
    for (const id of ["child", "sleep"]) await loom.start(flow, id, { id });
    expect(await statuses()).toEqual({ child: "queued", sleep: "queued" });
    expect(await loom.drain()).toEqual({ executions: 3 });
    await loom.start(flow, "hang", { id: "hang" });
    await loom.drain({ deadline: Date.now() + 150 });
    expect(await statuses()).toEqual({ child: "completed", sleep: "waiting", hang: "queued" });
    await expect(loom.drain({ deadline: 5000 })).rejects.toThrow(/Date.now/);
  });

  test("a failed commit is never acknowledged, and the execution is taken up again", async () => {
    const store = await openStore(await freshStore(kind));
    const append = vi.fn(store.append).mockImplementationOnce(store.append).mockRejectedValueOnce(new Error("no room"));
    const flow = defineFlow("f", (ctx) => ctx.step("s", () => "done"));
    const onError = vi.fn();
    const loom = await createLoom({ store: { ...store, append }, flows: [flow], onError, leaseMs: 300 });
    await expect(loom.run(flow, undefined, { id: "x" })).rejects.toThrow("no room");
    expect(await loom.run(flow, undefined, { id: "x" })).toBe("done");
    expect(onError).toHaveBeenCalledOnce();
    await loom.close();
    await store.close();
  });
});
