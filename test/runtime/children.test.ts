import { defineFlow } from "loom-runtime";
import { describe, expect, test } from "vitest";
import { looms, never, openLoom } from "../support/looms.ts";
import { STORE_KINDS } from "../support/stores.ts";

describe.each(STORE_KINDS)("children and cancellation on %s", (kind) => {
  test("children run on whichever worker knows them, under the parent's principal", async () => {
    const child = defineFlow("child", (ctx, n) => ctx.step("s", () => `${ctx.principal.id}${n}`));
    const parent = defineFlow("parent", (ctx) =>
      Promise.all(Array.from({ length: 40 }, (_, n) => ctx.child(child, n))),
    );
    const open = await looms(kind);
    await open([child]);
    const loom = await open([parent]);
    const result = await loom.run(parent, undefined, { id: "x", principal: { id: "u", tenant: "t" } });
    expect(result).toEqual(Array.from({ length: 40 }, (_, n) => `u${n}`));
    expect(await loom.list({ parentId: "x" })).toHaveLength(40);
  });

  test("a parent wakes when its child fails or is cancelled, with room for one execution", async () => {
    const child = defineFlow("child", (ctx, fail) =>
      fail ? Promise.reject(Object.assign(new Error("no"), { code: "E_NO" })) : ctx.waitFor("never"),
    );
    const parent = defineFlow("parent", (ctx) =>
      Promise.all([true, false].map((fail) => ctx.child(child, fail).catch((error) => error.code))),
    );
    const loom = await openLoom(kind, [parent, child], { concurrency: 1 });
    await loom.start(parent, undefined, { id: "x" });
    await expect.poll(async () => (await loom.list({ flow: "child", status: "waiting" })).length).toBe(1);
    await loom.cancel((await loom.list({ flow: "child", status: "waiting" }))[0].id);
    expect(await loom.result("x")).toEqual(["E_NO", "EXECUTION_CANCELLED"]);
  });

  test.each(["the worker's process", "another process"])(
    "a cancel from %s reaches grandchildren and their signals",
    async (from) => {
      const signals = [];
      const leaf = defineFlow("leaf", (ctx) => ctx.step("s", ({ signal }) => signals.push(signal) && never()));
      const middle = defineFlow("middle", (ctx) =>
        Promise.all([ctx.child(leaf), ctx.child(leaf), ctx.child(defineFlow("unknown", never))]),
      );
      const root = defineFlow("root", (ctx) => Promise.all([ctx.child(middle), leaf.body(ctx)]));
      const open = await looms(kind);
      const worker = await open([root, middle, leaf]);
      const loom = from === "another process" ? await open([], { worker: false }) : worker;
      const result = worker.run(root, undefined, { id: "x" }).catch((error) => error.code);
      await expect.poll(() => signals.length).toBe(3);
      expect(await loom.cancel("x")).toEqual({ cancelled: true });
      expect((await loom.list()).map(({ status }) => status)).toEqual(Array(5).fill("cancelled"));
      expect(signals.map((signal) => signal.reason?.code)).toEqual(Array(3).fill("EXECUTION_CANCELLED"));
      expect(await result).toBe("EXECUTION_CANCELLED");
      expect(await loom.cancel("x")).toEqual({ cancelled: false });
    },
  );

  test("a child that outlives its finished parent runs on", async () => {
    const child = defineFlow("child", (ctx) => ctx.sleep("nap", 50).then(() => "done"));
    const parent = defineFlow("parent", (ctx) => void ctx.child(child));
    const loom = await openLoom(kind, [parent, child]);
    await loom.run(parent, undefined, { id: "x" });
    expect(await loom.result((await loom.list({ parentId: "x" }))[0].id)).toBe("done");
  });
});
