import { once } from "node:events";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { freshStore, sql } from "../../test/support/stores.ts";
import { StoreUnavailableError } from "../index.ts";
import {
  ada,
  batchOf,
  bob,
  exposure,
  first,
  outcome,
  post,
  rate,
  reasons,
  restricted,
  testHost,
  testStore,
  view,
} from "./host.fixture.ts";
import { InMemoryVoteLog, signalHandler } from "./index.ts";

const good = () => batchOf([exposure("a")]);
const whole = async (response) => [response.status, [...response.headers], await response.text()];

test("every well-formed POST gets the same bare 204, and the result stays on the server", async () => {
  const results = [];
  const handle = signalHandler((await testHost({ rateLimit: 5 })).ingestor, {
    onResult: (result) => results.push(result),
  });
  const accepted = good();
  const elsewhere = batchOf([rate(1)], { view: { ...view, versionHash: "v9" } });
  for (const body of [
    accepted,
    accepted,
    batchOf([exposure("secret")]),
    batchOf([outcome("minted")]),
    elsewhere,
    good(),
  ]) {
    expect(await whole(await handle(post(body), ada))).toEqual([204, [], ""]);
  }
  expect(await whole(await handle(post(good()), bob))).toEqual([204, [], ""]);
  expect(await whole(await handle(post(good()), undefined))).toEqual([204, [], ""]);
  expect(results.flatMap(reasons)).toEqual([
    "replayed",
    "unknown-node",
    "unknown-outcome",
    "unknown-view",
    "rate-limited",
    "unexposed",
  ]);
});

test("answers only once the vote is durable, and a resend that overtakes it waits too", async () => {
  const log = new InMemoryVoteLog();
  const append = log.append.bind(log);
  let flush = () => {};
  const flushed = new Promise((resolve) => {
    flush = resolve;
  });
  const spy = vi.spyOn(log, "append").mockImplementation((...call) => flushed.then(() => append(...call)));
  const { ingestor, ledger } = await testHost({ ledger: { log } });
  const vote = vi.spyOn(ledger, "vote");
  const [handle, body, answered] = [signalHandler(ingestor), good(), vi.fn()];
  const original = handle(post(body), ada).then(answered);
  await vi.waitFor(() => expect(spy).toHaveBeenCalled());
  const resend = handle(post(body), ada).then(answered);
  await vi.waitFor(() => expect(vote).toHaveBeenCalledTimes(2));
  expect(answered).not.toHaveBeenCalled();
  flush();
  await Promise.all([original, resend]);
  expect((await ledger.summary(first)).viewers).toBe(1);
});

test.each(["read", "append"])("an outage of the store's %s is a 503, and the resend counts", async (call) => {
  const { ingestor, ledger, store } = await testHost();
  const onError = vi.fn();
  const [handle, body] = [signalHandler(ingestor, { onError }), good()];
  vi.spyOn(store, call).mockRejectedValueOnce(new StoreUnavailableError("down"));
  expect(await whole(await handle(post(body), ada))).toEqual([503, [["retry-after", "1"]], ""]);
  expect(onError).toHaveBeenCalledOnce();
  expect((await handle(post(body), ada)).status).toBe(204);
  expect((await ledger.summary(first)).viewers).toBe(1);
});

test("a Postgres that cannot be reached is a 503 in time, and the resend counts once it is back", async () => {
  const location = await freshStore("postgres");
  const { ingestor, ledger } = await testHost({ store: await testStore(location) });
  const database = new URL(location).pathname.slice(1);
  const admin = (text) => sql(inject("postgresUrl"), text);
  await admin(`ALTER DATABASE ${database} ALLOW_CONNECTIONS false`);
  await admin(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${database}'`);
  const body = good();
  expect((await signalHandler(ingestor, { timeoutMs: 50, onError() {} })(post(body), ada)).status).toBe(503);
  await admin(`ALTER DATABASE ${database} ALLOW_CONNECTIONS true`);
  expect((await signalHandler(ingestor)(post(body), ada)).status).toBe(204);
  expect((await ledger.summary(first)).viewers).toBe(1);
});

test("a store that never answers is a 503", async () => {
  const { ingestor } = await testHost({
    ledger: { log: { append: () => new Promise(() => {}), read: async () => [] } },
  });
  expect((await signalHandler(ingestor, { timeoutMs: 1, onError() {} })(post(good()), ada)).status).toBe(503);
});

test("a closed store and a contended log are a 503, and a fault of the host's a 500", async () => {
  const statusOf = async ({ ingestor }) => (await signalHandler(ingestor, { onError() {} })(post(good()), ada)).status;
  const closed = await testHost();
  await closed.store.close();
  expect(await statusOf(closed)).toBe(503);
  const log = { append: async () => false, read: async () => [] };
  expect(await statusOf(await testHost({ ledger: { log, backoff: async () => {} } }))).toBe(503);
  expect(await statusOf(await testHost({ links: { visibleTo: () => Promise.reject(new Error("bug")) } }))).toBe(500);
});

test("refuses other methods and bad bodies, and charges the viewer for those", async () => {
  const handle = signalHandler((await testHost({ rateLimit: 4 })).ingestor, { maxBodyBytes: 200 });
  expect(await whole(await handle(new Request("http://localhost/"), ada))).toEqual([405, [["allow", "POST"]], ""]);
  const statuses = [];
  for (const body of ["{", null, '{"v":2}', " ".repeat(201)])
    statuses.push((await handle(post(0, { body }), ada)).status);
  expect(statuses).toEqual([400, 400, 400, 413]);
  expect((await handle(post({ v: 2 }), ada)).status).toBe(204);
});

test("stops reading an endless body at the cap", async () => {
  let pulled = 0;
  const body = new ReadableStream({
    pull(controller) {
      pulled += 1024;
      controller.enqueue(new Uint8Array(1024));
    },
  });
  const response = await signalHandler((await testHost()).ingestor)(post(0, { body, duplex: "half" }), ada);
  expect(response.status).toBe(413);
  expect(pulled).toBeLessThan(70_000);
});

test("mounts in Hono, where the largest batch fits and a larger body does not", async () => {
  const { ingestor, ledger } = await testHost();
  const handle = signalHandler(ingestor);
  const app = new Hono().post("/signals", (c) => handle(c.req.raw, ada));
  const server = serve({ fetch: app.fetch, port: 0, hostname: "127.0.0.1", overrideGlobalObjects: false });
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const send = async (body) =>
    (await fetch(`http://127.0.0.1:${server.address().port}/signals`, { method: "POST", body, duplex: "half" })).status;
  const longest = { kind: "engagement", node: "n".repeat(128), restricted: true, action: "expand", count: 100 };
  expect(await send(JSON.stringify(batchOf(Array(64).fill(longest))))).toBe(204);
  expect(await send(new Blob([JSON.stringify(batchOf([rate(5)]))]).stream())).toBe(204);
  expect(await ledger.summary(first)).toMatchObject({ viewers: 1, rating: 1 });
  expect(await send(" ".repeat(65_537))).toBe(413);
  expect(await send(new Blob([" ".repeat(65_537)]).stream())).toBe(413);
});

test("a hidden node that is sent as an alias waits for the store as one that does not exist does", async () => {
  const log = new InMemoryVoteLog();
  const handle = signalHandler((await testHost({ ledger: { log } })).ingestor, { onResult() {}, onError() {} });
  const append = vi.spyOn(log, "append");
  const traces = [];
  for (const node of ["secret", "nowhere"]) {
    const probe = batchOf([restricted(exposure(node))]);
    append.mockClear().mockRejectedValueOnce(new StoreUnavailableError("down"));
    const statuses = [];
    for (let sends = 0; sends < 3; sends++) statuses.push((await handle(post(probe), ada)).status);
    traces.push([statuses, append.mock.calls.length]);
  }
  expect(traces).toEqual(Array(2).fill([[503, 204, 204], 4]));
});

test("a body that the host has already read is the host's fault, so the batch is resent and not dropped", async () => {
  const onError = vi.fn();
  const handle = signalHandler((await testHost()).ingestor, { onError });
  const app = new Hono().post("/", async (c) => (await c.req.json()) && handle(c.req.raw, ada));
  const server = serve({ fetch: app.fetch, port: 0, hostname: "127.0.0.1", overrideGlobalObjects: false });
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const sent = await fetch(`http://127.0.0.1:${server.address().port}`, {
    method: "POST",
    body: JSON.stringify(good()),
  });
  const chunked = post(good());
  await chunked.text();
  expect([sent.status, (await handle(chunked, ada)).status]).toEqual([500, 500]);
  expect(onError.mock.calls.flat().map(String)).toEqual(Array(2).fill(expect.stringContaining("already read")));
});

test("with no onResult, each likely mistake in the wiring is one warning, which quotes nothing from the client", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const { ingestor } = await testHost();
  const mistakes = async (handle) => {
    for (const viewer of [ada, ada, undefined, undefined]) {
      await handle(post(batchOf([exposure("a"), exposure("typo-1"), outcome("typo-2")])), viewer);
    }
  };
  await mistakes(signalHandler(ingestor, { onResult() {} }));
  expect(warn).not.toHaveBeenCalled();
  await mistakes(signalHandler(ingestor));
  expect(warn.mock.calls.map(([text]) => text.match(/\((.*?)\)/)[1])).toEqual([
    "unknown-node",
    "unknown-outcome",
    "no-viewer",
  ]);
  expect(String(warn.mock.calls)).not.toContain("typo");
});
