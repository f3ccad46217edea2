import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { defineFlow } from "loom-runtime";
import { describe, expect, test } from "vitest";
import { looms } from "../support/looms.ts";
import { STORE_KINDS } from "../support/stores.ts";

const { program } = fc.letrec((tie) => ({
  program: fc.oneof(
    { maxDepth: 4, depthSize: "xlarge" },
    tie("leaf"),
    { weight: 2, arbitrary: tie("group") },
    fc.record({ op: fc.constantFrom("child", "recover", "cleanUp"), part: tie("program") }),
  ),
  leaf: fc.record({
    op: fc.constantFrom("step", "step", "step", "decide", "sleep", "wait"),
    ms: fc.nat(6),
    failures: fc.constantFrom(0, 0, 0, 1, 2),
    attempts: fc.constantFrom(1, 1, 2),
  }),
  group: fc.record({
    op: fc.constantFrom("sequence", "sequence", "all", "settle", "settle", "race"),
    parts: fc.array(tie("program"), { minLength: 2, maxLength: 3 }),
  }),
}));

/** A flow that runs a program. All its calls share a few names, and each checks that the result it gets is its own. */
function interpreter() {
  const [faults, runs, keys, done] = [[], new Map(), new Map(), new Set()];
  const check = (got, wanted) => (got === wanted ? got : faults.push(`${wanted} was given ${got}`));

  function effect(path, { failures }, value) {
    runs.set(path, (runs.get(path) ?? 0) + 1);
    if (runs.get(path) <= failures) throw new Error("down");
    return value;
  }

  async function step(ctx, node, path) {
    const own = `${path} ${ctx.uuid()}`;
    const body = async ({ idempotencyKey, signal }) => {
      check(keys.get(idempotencyKey) ?? own, own);
      keys.set(idempotencyKey, own);
      if (done.has(own)) faults.push(`${own} ran again`);
      await sleep(node.ms, 0, { signal });
      return done.add(effect(path, node, own)) && own;
    };
    return check(await ctx.step("step", body, { retry: { attempts: node.attempts, backoffMs: 1 } }), own);
  }

  async function run(ctx, node, path) {
    const parts = () => node.parts.map((part, n) => run(ctx, part, `${path}/${n}`));
    const handle = () => step(ctx, { ms: 1, failures: 0, attempts: 1 }, `${path}!`);
    switch (node.op) {
      case "step":
        return step(ctx, node, path);
      case "decide":
        return check(await ctx.decide("decide", async () => effect(path, node, path)), path);
      case "sleep":
        return ctx.sleep("sleep", node.ms).then(() => ctx.now());
      case "wait":
        return ctx.waitFor("signal", { timeout: node.ms });
      case "child":
        return check((await ctx.child(flow, { node: node.part, path: `${path}>` })).path, `${path}>`);
      case "recover":
        return run(ctx, node.part, `${path}?`).catch(handle);
      case "cleanUp":
        return run(ctx, node.part, `${path}?`).finally(handle);
      case "all":
        return Promise.all(parts());
      case "race":
        return Promise.race(parts());
      case "settle": {
        const settled = await Promise.allSettled(parts());
        const failed = settled.find(({ reason }) => reason);
        if (failed) throw new Error("down", { cause: failed.reason });
        return settled;
      }
      default: {
        const results = [];
        for (const [n, part] of node.parts.entries()) results.push(await run(ctx, part, `${path}/${n}`));
        return results;
      }
    }
  }

  const flow = defineFlow("program", async (ctx, { node, path }) => ({ path, value: await run(ctx, node, path) }));
  return { flow, faults };
}

describe.each(STORE_KINDS)("random programs on %s", (kind) => {
  test("they finish through deploys and retries, repeat no step, swap no result and replay", async () => {
    const seed = Number(process.env.SEED ?? 1);
    const programs = fc.sample(program, { seed, numRuns: 80 });
    const { flow, faults } = interpreter();
    const open = await looms(kind);
    const client = await open([flow], { worker: false });

    const finish = async (node, n) => {
      const { id } = await client.start(flow, { node, path: `${n}` });
      for (const payload of [1, 2]) await client.signal(id, "signal", payload).catch(() => {});
      for (let retries = 0; ; retries++) {
        const error = await client.result(id).then(
          () => undefined,
          (thrown) => thrown,
        );
        if (!error) return retries;
        if (error.message !== "down" || retries > 200) throw error;
        await client.retry(id);
      }
    };
    let going = true;
    const deploy = async (concurrency) => {
      for (let round = 0; going; round++) {
        const worker = await open([flow], { concurrency });
        await sleep(10 + ((round * 37) % 60));
        await worker.close({ graceMs: 60_000 });
      }
    };
    const deploys = [deploy(5), deploy(100)];
    const retries = await Promise.all(programs.map(finish)).finally(() => {
      going = false;
      return Promise.all(deploys);
    });

    expect(Math.max(...retries)).toBeGreaterThan(1);
    for (const { id } of await client.list({ limit: 10_000 })) expect(await client.replay(id)).toEqual({ ok: true });
    expect(faults).toEqual([]);
  });
});
