import { writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { STORE_KINDS, scratchFolder } from "../../test/support/stores.ts";
import { defineFlow } from "../index.ts";
import { fixed, loadPolicy } from "../policies/index.ts";
import { slowPolicy, studios } from "./studio.fixture.ts";
import { serveTickets, support } from "./traffic.fixture.ts";

const launch = studios();

/** fetch would not send a Host of our choosing. */
function statusOf({ origin }, path, headers) {
  return new Promise((resolve, reject) => {
    get(origin + path, { headers }, (response) => resolve(response.resume().statusCode)).on("error", reject);
  });
}

describe("who is answered", () => {
  test("the API needs this launch's token", async () => {
    const [{ studio }, { studio: other }] = [await launch(), await launch()];
    const withToken = (token) => statusOf(studio, "/api/executions", { authorization: `Bearer ${token}` });
    expect(await withToken(studio.token)).toBe(200);
    expect(await withToken(other.token)).toBe(401);
    expect(await statusOf(studio, `/api/executions?token=${studio.token}`, {})).toBe(401);
  });

  test("another Host or Origin is refused, even with the token", async () => {
    const { studio } = await launch();
    const status = (headers, path = "/api/launch") =>
      statusOf(studio, path, { authorization: `Bearer ${studio.token}`, ...headers });
    expect(await status({ origin: studio.origin })).toBe(200);
    expect(await status({ host: "localhost:9000", origin: "http://localhost:9000" })).toBe(200);
    for (const host of ["other.example", "localhost.other.example", "127.0.0.1.other.example"]) {
      expect([await status({ host }), await status({ host }, "/")]).toEqual([403, 403]);
    }
    for (const origin of ["http://other.example", "null", "http://127.0.0.1:1"]) {
      expect(await status({ origin })).toBe(403);
    }
  });

  test("the page has a strict policy and no token, and no other file is served", async () => {
    const { studio } = await launch();
    const page = await fetch(`${studio.origin}/executions`);
    expect(page.headers.get("content-security-policy")).toMatch(/^default-src 'none'/);
    expect(page.headers.get("content-security-policy")).not.toContain("unsafe");
    expect(await page.text()).not.toContain(studio.token);
    expect(await statusOf(studio, "/licenses.txt", {})).toBe(404);
  });

  test("a read-only studio refuses every write", async () => {
    const { app, ask } = await launch({ readOnly: true });
    await app.pin("route", { any: "thing" });
    for (const path of ["/promote", "/rollback", "/approve", "/deny"]) {
      expect((await ask(path, { name: "route", revision: 1 })).status).toBe(403);
    }
    expect(await app.pins()).toHaveLength(1);
  });

  test("bad input is named, and a port in use is explained", async () => {
    const { studio, ask } = await launch();
    expect((await (await ask("/executions?status=done")).json()).error).toMatch(/^status: /);
    expect((await ask("/execution?id=nobody")).status).toBe(404);
    expect((await (await ask("/evaluate", { decision: "route", candidates: [] })).json()).error).toMatch(/Pick a/);
    expect((await ask("/deny", { reason: "x".repeat(2 ** 20) })).status).toBe(413);
    await expect(launch({ port: Number(new URL(studio.origin).port) })).rejects.toThrow(/another --port/);
  });
});

describe("evaluation", () => {
  test("a request cannot name a file or a module", async () => {
    const { job } = await launch();
    const file = join(scratchFolder(), "policy.json");
    writeFileSync(file, JSON.stringify(fixed("small")));
    for (const spec of [file, `given:${file}`, "./policy.mjs", "train:constructor", "pin:1", "always:small"]) {
      expect((await job("/evaluate", { decision: "route", candidates: [spec] })).error).toMatch(/no candidate/);
    }
  });

  test.each(STORE_KINDS)("on %s, what is pinned is the policy and the evidence that were shown", async (kind) => {
    const { app, ask, job } = await launch({ kind, flows: [support] });
    await serveTickets(app, 900);
    const request = { decision: "route", candidates: ["train:linucb", "uniform"], minSteps: 100, floor: 0.1 };
    const { result } = await job("/evaluate", request);
    const [trained, uniform] = result.candidates;
    expect([trained.verdict.ok, uniform.verdict.ok]).toEqual([true, false]);
    const width = ({ lower, upper }) => upper - lower;
    expect(width(trained.looks.at(-1))).toBeLessThan(width(trained.looks[0]) / 2);
    expect(trained.looks.at(-1)).toMatchObject(trained.report.liftInterval);

    expect((await job("/promote", { evaluation: result.id, candidate: "uniform" })).result.verdict.ok).toBe(false);
    expect(await app.pins()).toEqual([]);
    await job("/promote", { evaluation: result.id, candidate: "train:linucb" });
    const [{ manifest, by }] = await app.pins("route");
    expect([by, manifest.floor]).toEqual(["tester", 0.1]);
    expect(manifest.evidence.liftInterval).toEqual(trained.report.liftInterval);
    const saved = await (await ask(`/policy?evaluation=${result.id}&candidate=train:linucb`)).json();
    expect(loadPolicy(saved).version).toBe(manifest.policy.version);

    // Now the pin is what must be beaten, and it cannot beat itself.
    const [again] = (await job("/evaluate", { ...request, candidates: ["pin:1"] })).result.candidates;
    expect(again.report).toMatchObject({ baseline: { id: "route-linucb" }, lift: 0 });
    expect((await ask("/rollback", { name: "route", revision: 0 })).status).toBe(400);
    expect(await app.pins()).toHaveLength(1);
  });

  test("a mistyped decision is refused, and a pin that is no policy leaves the log to compare with", async () => {
    const { app, ask, job } = await launch({ flows: [support] });
    await serveTickets(app, 20);
    expect((await job("/evaluate", { decision: "rout", candidates: ["uniform"] })).error).toMatch(/found are.*route/);
    await app.pin("route", { prompt: "v2" });
    const { result } = await job("/evaluate", { decision: "route", candidates: ["uniform"] });
    expect(result.notPromotable).toMatch(/cannot be loaded/);
    expect(await (await ask("/pins")).json()).toMatchObject([{ serving: true, loadable: false }]);
  });

  test("other requests are answered meanwhile, and hanging up stops it", async () => {
    const slow = slowPolicy();
    const { app, ask } = await launch({ flows: [support], policies: [slow] });
    await serveTickets(app, 4000);
    const hangUp = new AbortController();
    await ask("/evaluate", { decision: "route", candidates: ["given:slow@1"] }, hangUp.signal);
    await expect.poll(() => slow.calls).toBeGreaterThan(0);
    expect((await (await ask("/executions")).json()).executions).toHaveLength(50);
    hangUp.abort();
    for (let seen = -1; seen !== slow.calls; await sleep(100)) seen = slow.calls;
    expect(slow.calls).toBeLessThan(2500);
  });
});

test("a choice that JSON cannot write stops no summary or evaluation", async () => {
  const policy = { id: "coin", version: "1", propensity: 0.5 };
  const flow = defineFlow("odd", async (ctx) => {
    await ctx.decide("shard", () => 2n, { alternatives: [1n, 2n], policy });
    await ctx.decide("plan", () => new Map([["a", 1]]));
    await ctx.outcome({ decisionId: "shard", key: "fast", score: 1 });
  });
  const { app, job } = await launch({ flows: [flow] });
  await app.run(flow);
  expect((await job("/summary", {})).result.decisions.map(({ actions }) => actions[0].action)).toEqual([
    "2",
    [["a", 1]],
  ]);
  const { result } = await job("/evaluate", { decision: "shard", candidates: ["uniform"] });
  expect(result.candidates[0].report.evaluated).toBe(1);
});

test("a long pin history is listed from its end, and read again only where it has grown", async () => {
  const { app, loom, ask } = await launch();
  const revisions = async () => (await (await ask("/pins")).json()).map(({ revision }) => revision);
  for (let n = 1; n <= 60; n++) await app.pin("prompt", { n });
  expect(await revisions()).toEqual(Array.from({ length: 50 }, (_, i) => 11 + i));
  await app.pin("prompt", { n: 61 });
  await app.rollback("prompt");
  const read = vi.spyOn(loom.store, "read");
  expect(await revisions()).toEqual(Array.from({ length: 50 }, (_, i) => 13 + i));
  expect(read.mock.calls.length).toBeLessThan(10);
});

test("a run record from a newer release is explained, and its timeline still opens", async () => {
  const flow = defineFlow("newer", (ctx) => ctx.note("governed-run", { v: 99 }));
  const { app, ask } = await launch({ flows: [flow] });
  await app.run(flow, undefined, { id: "run" });
  expect((await (await ask("/run?id=run")).json()).error).toContain("Upgrade Loom");
  expect((await (await ask("/execution?id=run")).json()).entries).toHaveLength(2);
});

test.each(STORE_KINDS)("on %s, a timeline reads one page of events, filtered or not", async (kind) => {
  const flow = defineFlow("long", async (ctx) => {
    for (let n = 0; n < 150; n++) await ctx.decide("pick", () => n).then(() => ctx.step("act", () => n));
  });
  const { app, loom, ask } = await launch({ kind, flows: [flow] });
  await app.run(flow, undefined, { id: "l" });
  const read = vi.spyOn(loom.store, "read");
  const page = async (query) => {
    const { entries, next, total } = await (await ask(`/execution?id=l&${query}`)).json();
    return [entries[0].seq, entries.length, next, total];
  };
  expect(await page("from=0")).toEqual([1, 100, 100, 302]);
  expect(await page("from=202")).toEqual([203, 100, undefined, 302]);
  expect(await page("show=decisions")).toEqual([2, 100, 200, 302]);
  expect(await page("show=decisions&from=200")).toEqual([202, 50, undefined, 302]);
  expect(Math.max(...read.mock.settledResults.map(({ value }) => value.events.length))).toBe(101);
});
