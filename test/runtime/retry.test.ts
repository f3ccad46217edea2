import { setTimeout as sleep } from "node:timers/promises";
import { defineFlow } from "loom-runtime";
import { describe, expect, test, vi } from "vitest";
import { openLoom } from "../support/looms.ts";
import { STORE_KINDS } from "../support/stores.ts";

const failOnce = (value) => vi.fn(() => value).mockRejectedValueOnce(new Error("down"));

async function allOrFirstError(branches) {
  const settled = await Promise.allSettled(branches);
  const failed = settled.find(({ status }) => status === "rejected");
  if (failed) throw failed.reason;
  return settled.map(({ value }) => value);
}

describe.each(STORE_KINDS)("retrying concurrent branches on %s", (kind) => {
  async function failAndRetry(body, ...others) {
    const flow = defineFlow("f", body);
    const loom = await openLoom(kind, [flow, ...others]);
    await expect(loom.run(flow, undefined, { id: "x" })).rejects.toThrow("down");
    await loom.retry("x");
    const result = await loom.result("x");
    expect(await loom.replay("x")).toEqual({ ok: true });
    return { loom, result };
  }

  test("branches that share step names keep their own results", async () => {
    const charges = [failOnce(), () => sleep(40), () => sleep(10)];
    const { result } = await failAndRetry((ctx) =>
      allOrFirstError(charges.map((charge, n) => ctx.step("charge", charge).then(() => ctx.step("ship", () => n)))),
    );
    expect(result).toEqual([0, 1, 2]);
  });

  test("a forgotten call moves neither the ids nor the draws of other branches", async () => {
    const sent = [];
    const charges = [failOnce(), () => sleep(30)];
    const { result } = await failAndRetry((ctx) =>
      allOrFirstError(
        charges.map(async (charge, n) => {
          const notify = async (text) => {
            const [id, now] = [ctx.uuid(), ctx.now()];
            await ctx.step("notify", ({ idempotencyKey }) => sent.push({ text, id, now, idempotencyKey }));
            return { id, now };
          };
          await ctx.step("charge", charge).catch((error) => notify(`${n} failed`).then(() => Promise.reject(error)));
          return notify(`${n} paid`);
        }),
      ),
    );
    expect(sent.map(({ text }) => text)).toEqual(["0 failed", "1 paid", "0 paid"]);
    expect([sent[2], sent[1]]).toMatchObject(result);
    expect(new Set(sent.flatMap(({ id, idempotencyKey }) => [id, idempotencyKey])).size).toBe(6);
  });

  test("a step that reported the failure runs anew, whichever branch ended last", async () => {
    const flaky = failOnce();
    const keys = new Set();
    const { result } = await failAndRetry(async (ctx) => {
      const [first] = await Promise.allSettled([ctx.step("flaky", flaky), ctx.step("slow", () => sleep(20))]);
      const report = await ctx.step("report", ({ idempotencyKey }) => keys.add(idempotencyKey) && first.status);
      if (first.reason) throw first.reason;
      return report;
    });
    expect([result, keys.size]).toEqual(["fulfilled", 2]);
  });

  test("a failure that another branch dealt with stays dealt with", async () => {
    const [flaky, refund] = [failOnce("ok"), vi.fn(() => "refunded")];
    const book = vi.fn(() => sleep(20).then(() => Promise.reject(new Error("full"))));
    const { result } = await failAndRetry((ctx) =>
      allOrFirstError([ctx.step("flaky", flaky), ctx.step("book", book).catch(() => ctx.step("refund", refund))]),
    );
    expect([result, book.mock.calls.length, refund.mock.calls.length]).toEqual([["ok", "refunded"], 1, 1]);
  });

  test("every error of an AggregateError is tried again", async () => {
    const bodies = [30, 0, 15].map((ms) => [ms, failOnce(ms)]);
    const { result } = await failAndRetry(async (ctx) => {
      const settled = await Promise.allSettled(bodies.map(([ms, body]) => ctx.step("s", () => sleep(ms).then(body))));
      const errors = settled.flatMap(({ reason }) => reason ?? []);
      if (errors.length > 0) throw new AggregateError(errors, "down");
      return settled.map(({ value }) => value);
    });
    expect(result).toEqual([30, 0, 15]);
  });

  test("one retry resumes all the children that an outage failed", async () => {
    let down = true;
    const child = defineFlow("child", (ctx, n) =>
      ctx.step("s", () => sleep(n * 20).then(() => (down ? Promise.reject(new Error("down")) : n))),
    );
    const parent = defineFlow("parent", (ctx) => Promise.all([0, 1, 2].map((n) => ctx.child(child, n))));
    const loom = await openLoom(kind, [parent, child]);
    await loom.start(parent, undefined, { id: "x" });
    await expect.poll(async () => (await loom.list({ status: "failed" })).length).toBe(4);
    down = false;
    await loom.retry("x");
    expect(await loom.result("x")).toEqual([0, 1, 2]);
  });

  test("a retried execution can be forked", async () => {
    const [flaky, beside] = [failOnce("ok"), vi.fn(() => sleep(10, "beside"))];
    const { loom } = await failAndRetry(async (ctx) => [
      ...(await allOrFirstError([ctx.step("s", flaky), ctx.step("s", beside)])),
      await ctx.decide("d", () => "a"),
    ]);
    const { id } = await loom.fork("x", { override: { d: "b" } });
    expect(await loom.result(id)).toEqual(["ok", "beside", "b"]);
    expect([flaky.mock.calls.length, beside.mock.calls.length]).toEqual([2, 1]);
  });
});

describe.each(STORE_KINDS)("a step's memo on %s", (kind) => {
  test("passes from each attempt that throws or times out to the next, across a retry of the execution", async () => {
    const body = async (attempt) => {
      const seen = attempt.memo ?? [];
      attempt.memo = [...seen, attempt.attempt];
      if (seen.length === 1) await sleep(60_000, undefined, { signal: attempt.signal });
      if (seen.length < 3) throw new Error("down");
      return attempt.memo;
    };
    const flow = defineFlow("f", (ctx) => ctx.step("s", body, { timeout: 200, retry: { attempts: 2, backoffMs: 1 } }));
    const loom = await openLoom(kind, [flow]);
    await expect(loom.run(flow, undefined, { id: "x" })).rejects.toMatchObject({ code: "STEP_TIMEOUT" });
    await loom.retry("x");
    expect(await loom.result("x")).toEqual([1, 2, 1, 2]);
  });

  test("fails the step if it cannot be stored", async () => {
    const body = (attempt) => {
      attempt.memo = { callback() {} };
      throw new Error("down");
    };
    const flow = defineFlow("f", (ctx) => ctx.step("s", body, { retry: { attempts: 2 } }));
    await expect((await openLoom(kind, [flow])).run(flow)).rejects.toThrow('The memo of step "s"');
  });
});
