import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { defineFlow } from "loom-runtime";
import { describe, expect, test, vi } from "vitest";
import { looms, never, reaches } from "../support/looms.ts";
import { STORE_KINDS } from "../support/stores.ts";

describe.each(STORE_KINDS)("replay on %s", (kind) => {
  /** Runs `body` live, parks it, and returns what it gave live and what it gave on replay. */
  async function liveAndReplayed(open, body, id = "x") {
    const seen = [];
    const flow = defineFlow("twice", async (ctx) => {
      seen.push(await body(ctx));
      await ctx.waitFor("resume");
    });
    const first = await open([flow]);
    await first.start(flow, undefined, { id });
    await expect.poll(() => seen.length).toBe(1);
    await first.close();
    const second = await open([flow]);
    await second.signal(id, "resume");
    await second.result(id);
    await second.close();
    return [seen[0], seen.at(-1), seen.length > 1];
  }

  test("values read the same live and replayed", async () => {
    const value = {
      at: new Date(5),
      map: new Map([[1n, new Uint8Array([0, 255])]]),
      text: "a\0b\ud83d",
      none: undefined,
      nan: Number.NaN,
    };
    const body = vi.fn(() => value);
    const results = await liveAndReplayed(await looms(kind), async (ctx) => [
      await ctx.step("value", body),
      await ctx.step("text", () => "\0\udc00"),
      await ctx
        .step("error", () => Promise.reject(Object.assign(new TypeError("no"), { code: "E_NO" })))
        .catch((error) => [error instanceof TypeError, error.code]),
    ]);
    const expected = [value, "\0\udc00", [true, "E_NO"]];
    expect(results).toStrictEqual([expected, expected, true]);
    expect(body).toHaveBeenCalledOnce();
  });

  test("time and chance repeat, and time does not run ahead", async () => {
    const [live, replayed] = await liveAndReplayed(await looms(kind), async (ctx) => {
      const before = ctx.now();
      const slow = ctx.step("slow", () => sleep(60));
      await ctx.step("quick", () => 1);
      const between = ctx.now();
      await slow;
      return { before, between, after: ctx.now(), chance: [ctx.random(), ctx.random(), ctx.uuid(), ctx.uuid()] };
    });
    expect(replayed).toEqual(live);
    expect(live.after - live.before).toBeGreaterThanOrEqual(55);
    expect(new Set(live.chance).size).toBe(4);
    expect(live.chance[2]).toMatch(/^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/);
  });

  test("any mix of branches that share step names replays as it ran, races included", async () => {
    const open = await looms(kind);
    let round = 0;
    const branches = fc.array(fc.array(fc.record({ ms: fc.nat(4), hops: fc.nat(6) }), { minLength: 1, maxLength: 4 }), {
      minLength: 2,
      maxLength: 5,
    });
    const property = fc.asyncProperty(branches, async (plan) => {
      const body = async (ctx) => {
        const order = [];
        const running = plan.map(async (steps, branch) => {
          for (const { ms, hops } of steps) {
            order.push([branch, await ctx.step("same", () => (ms ? sleep(ms, branch) : branch))]);
            for (let hop = 0; hop < hops; hop++) await null;
          }
          return branch;
        });
        return { winner: await Promise.race(running), all: await Promise.all(running), order };
      };
      const [live, replayed, didReplay] = await liveAndReplayed(open, body, `x${round++}`);
      expect([replayed, didReplay]).toEqual([live, true]);
      for (const [branch, value] of replayed.order) expect(value).toBe(branch);
    });
    await fc.assert(property, { seed: 3, numRuns: 12 });
  });

  test("a flow that awaits a timer of its own between calls still replays", async () => {
    const [live, replayed] = await liveAndReplayed(await looms(kind), async (ctx) => {
      const first = await ctx.step("a", Math.random);
      await sleep(10);
      return [first, await ctx.step("b", Math.random)];
    });
    expect(replayed).toEqual(live);
  });

  test.each([
    ["another step", (ctx, effect) => ctx.step("refund", effect), /step "charge" next.*asks for step "refund"/],
    [
      "another kind of call",
      (ctx, effect) => ctx.decide("charge", effect),
      /step "charge" next.*asks for decision "charge"/,
    ],
    ["less", () => "done", /step "charge" next.*returns/],
    [
      "a step in place of the wait",
      (ctx, effect) => ctx.step("charge", effect).then(() => ctx.step("ship", effect)),
      /wait "go" next.*step "ship"/,
    ],
  ])("code that asks for %s halts without an effect, and fixed code resumes", async (_, changed, message) => {
    const effect = vi.fn(() => 7);
    const original = defineFlow("order", async (ctx) => [
      await ctx.step("charge", effect),
      (await ctx.waitFor("go")).payload,
    ]);
    const open = await looms(kind);
    const before = await open([original]);
    await before.start(original, undefined, { id: "x" });
    await reaches(before, "x", "waiting");
    await before.close();

    const broken = await open([defineFlow("order", (ctx) => changed(ctx, effect))]);
    expect(await broken.replay("x")).toEqual({ ok: false, reason: expect.stringMatching(message) });
    await broken.signal("x", "go", "kept");
    await expect(broken.result("x")).rejects.toMatchObject({
      code: "EXECUTION_HALTED",
      message: expect.stringMatching(message),
    });
    await broken.close();

    const fixed = await open([original]);
    await fixed.retry("x");
    expect(await fixed.result("x")).toEqual([7, "kept"]);
    expect(await fixed.replay("x")).toEqual({ ok: true });
    expect(effect).toHaveBeenCalledOnce();
  });

  test("checking a finished history notices another result or a further step", async () => {
    const open = await looms(kind);
    const flow = defineFlow("f", (ctx) => ctx.step("s", () => 1));
    await (await open([flow])).run(flow, undefined, { id: "x" });
    const check = async (body) => (await open([defineFlow("f", body)], { worker: false })).replay("x");
    expect((await check(never)).reason).toMatch(/awaits something other than ctx/);
    expect((await check(async (ctx) => (await ctx.step("s", never)) + 1)).reason).toMatch(/result 1.*returns 2/);
    expect((await check((ctx) => ctx.step("s", never).then(() => ctx.step("more", never)))).reason).toMatch(
      /step "more"/,
    );
  });

  test("an execution stays on the version that started it", async () => {
    const version = (n) => defineFlow("f", (ctx) => ctx.waitFor("go").then(() => n), { version: n });
    const [one, two] = [version(1), version(2)];
    const open = await looms(kind);
    const old = await open([one]);
    await old.start(one, undefined, { id: "old" });
    await old.close();
    const onlyNew = await open([two]);
    await onlyNew.start(two, undefined, { id: "new" });
    for (const id of ["old", "new"]) await onlyNew.signal(id, "go");
    expect(await onlyNew.result("new")).toBe(2);
    expect((await onlyNew.status("old")).status).toBe("waiting");
    onlyNew.register(one);
    expect(await onlyNew.result("old")).toBe(1);
  });
});
