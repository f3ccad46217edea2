/**
 * What must not grow with the store: the time of a list or a lookup, in a large store against a small one.
 * Each query has the same number of matches in both, or a full page, and the rare matches are the oldest rows.
 *
 *   npx tsx bench/queries.ts [--stores sqlite,postgres] [--executions 1000000]
 */

import { parseArgs } from "node:util";
import { createLoom, executionAccessPolicy, type Loom } from "loom-runtime";
import { choose } from "./support/choose.ts";
import { median, rounded } from "./support/measure.ts";
import { seedExecutions } from "./support/seed.ts";
import { query, Stores } from "./support/stores.ts";

const SMALL = 10_000;
const RARE = 100;
const ROUNDS = 21;

const text = { type: "string" } as const;
const { values: flags } = parseArgs({ options: { stores: text, executions: text } });
const stores = new Stores();

interface Subject {
  readonly loom: Loom;
  /** The same store, where all of a tenant may read its executions. */
  readonly shared: Loom;
  readonly rareId: string;
}

const rareUser = { principal: { tenant: "rare", id: "rare" } };
const busyTenant = { principal: { tenant: "tenant-1", id: "user-1" } };

const QUERIES: Record<string, (subject: Subject) => Promise<unknown[]>> = {
  newest: ({ loom }) => loom.list(),
  "a rare flow": ({ loom }) => loom.list({ flow: "rare" }),
  "a common flow, completed": ({ loom }) => loom.list({ flow: "ticket", status: "completed" }),
  failed: ({ loom }) => loom.list({ status: "failed", limit: 50 }),
  "unfinished, as a tenth are": ({ loom }) => loom.list({ status: ["queued", "running", "waiting"] }),
  "a user's own": ({ loom }) => loom.list(rareUser),
  "a rare tenant's": ({ shared }) => shared.list(rareUser),
  "a busy tenant's, of one flow": ({ shared }) => shared.list({ ...busyTenant, flow: "ticket" }),
  "one execution's status": async ({ loom, rareId }) => [await loom.status(rareId)],
};

function vary(n: number): object {
  if (n < RARE) return { flow: "rare", tenant: "rare", principal: "rare" };
  return { tenant: `tenant-${n % 3}`, principal: `user-${n % 9999}`, ...(n % 10 === 0 && { status: "waiting" }) };
}

async function open(kind: string, count: number): Promise<Subject> {
  const store = await stores.fresh(kind);
  await seedExecutions(store, count, vary);
  if (kind === "postgres") await query(store, "VACUUM ANALYZE");
  const loom = await createLoom({ store, worker: false });
  const access = executionAccessPolicy({ rules: { read: "tenant" } });
  const [first] = await loom.list({ flow: "rare", limit: 1 });
  return { loom, shared: await createLoom({ store, worker: false, access }), rareId: first?.id as string };
}

const table: object[] = [];
for (const kind of choose(flags.stores, ["sqlite", "postgres"])) {
  const subjects = [await open(kind, SMALL), await open(kind, Number(flags.executions ?? 1_000_000))];
  for (const [name, ask] of Object.entries(QUERIES)) {
    const times: number[][] = [[], []];
    const found = new Set<number>();
    for (let round = 0; round < ROUNDS; round++) {
      for (const [side, subject] of subjects.entries()) {
        const started = performance.now();
        found.add((await ask(subject)).length);
        times[side]?.push(performance.now() - started);
      }
    }
    if (found.size > 1 || found.has(0)) throw new Error(`"${name}" found ${[...found].join(" and ")} executions.`);
    const [small, large] = times.map(median) as [number, number];
    table.push({
      store: kind,
      query: name,
      "ms, small": rounded(small),
      "ms, large": rounded(large),
      ratio: rounded(large / small),
    });
  }
  for (const { loom, shared } of subjects) await Promise.all([loom.close(), shared.close()]);
}
console.table(table);
