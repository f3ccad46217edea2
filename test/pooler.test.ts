/** What docs/operating.md promises behind PgBouncer, on a server that does not wait for its disk by default. */

import { randomUUID } from "node:crypto";
import { createLoom, defineFlow, type Loom, type LoomOptions } from "loom-runtime";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startPgBouncer } from "./support/pgbouncer.ts";
import { startPostgres } from "./support/postgres-server.ts";
import { sql } from "./support/stores.ts";

const POOL_SIZE = 3;
const server = await startPostgres("-c fsync=off -c synchronous_commit=off -c wal_writer_delay=10s");
const pooler = await startPgBouncer(server.port, POOL_SIZE).catch((error) => {
  server.stop();
  throw error;
});
afterAll(() => pooler.stop().finally(server.stop));

const child = defineFlow("child", (ctx, n: number) => ctx.step("double", () => 2 * n));
const parent = defineFlow("parent", async (ctx) => ctx.child(child, (await ctx.waitFor<number>("n")).payload));
const flows = [parent, child];

function onNewSchema(): (options?: Partial<LoomOptions>) => Promise<Loom> {
  const schema = `test_${randomUUID()}`;
  return async (options) => {
    const loom = await createLoom({ store: pooler.url, schema, onError() {}, ...options });
    onTestFinished(() => loom.close());
    return loom;
  };
}

async function doubled(web: Loom, n: number): Promise<unknown> {
  const { id } = await web.start(parent, undefined);
  await web.signal(id, "n", n);
  return web.result(id);
}

test("processes that start together share one new schema and its work, and leave nothing in any session", async () => {
  const open = onNewSchema();
  const [web] = await Promise.all([open({ worker: false }), ...[1, 2, 3, 4].map(() => open({ flows }))]);
  const numbers = Array.from({ length: 30 }, (_, n) => n);
  expect(await Promise.all(numbers.map((n) => doubled(web, n)))).toEqual(numbers.map((n) => 2 * n));

  const state = `SELECT pg_backend_pid() AS pid, pg_sleep(0.2), ARRAY(
    SELECT pg_listening_channels() UNION SELECT name FROM pg_settings WHERE source = 'session'
    UNION SELECT name FROM pg_prepared_statements UNION SELECT locktype FROM pg_locks WHERE locktype = 'advisory'
  ) AS leftovers`;
  const seen = new Set();
  while (seen.size < POOL_SIZE) {
    for (const [{ pid, leftovers }] of await Promise.all(
      numbers.slice(0, POOL_SIZE).map(() => sql(pooler.url, state)),
    )) {
      expect(leftovers).toEqual([]);
      seen.add(pid);
    }
  }
});

test("each acknowledged start, signal and erasure survives a crash of the server", async () => {
  const web = await onNewSchema()({ worker: false });
  await web.start(parent, undefined, { id: "p" });
  server.restart();
  expect((await web.status("p")).status).toBe("queued");

  await web.signal("p", "n", 1);
  await web.store.append({ stream: "seen", expectedTip: 0, events: [{ type: "t", at: 0, data: "{}" }] });
  await web.signal("p", "n", 2);
  server.restart();
  expect(
    await web.store.executions.inbox((await web.store.executions.list({ limit: 1 })).map((row) => row.stream)),
  ).toHaveLength(2);

  expect((await web.store.read("seen")).tip).toBe(1);
  await web.store.erase("seen");
  server.restart();
  expect((await web.store.read("seen")).tip).toBe(0);
});

test("work goes on through a crash of the pooler", async () => {
  const open = onNewSchema();
  const [web] = await Promise.all([open({ worker: false }), open({ flows })]);
  const results = Promise.all([1, 2, 3].map((n) => doubled(web, n)));
  await pooler.restart();
  expect(await results).toEqual([2, 4, 6]);
});
