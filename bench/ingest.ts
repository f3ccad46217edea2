/**
 * Durable ingestion of simulated 8-signal batches: over HTTP beside a floor, and as a crowd grows.
 * Flags: --parts http,cost,memory  --stores sqlite,postgres  --viewers 500,20000  --requests 30000
 */

import { parseArgs } from "node:util";
import { costByViewers, heapByViewers } from "./ingest/crowd.ts";
import { requestsFor, send } from "./ingest/load.ts";
import type { RouteName, ServerApi } from "./ingest/server.ts";
import { startChild } from "./support/child.ts";
import { choose } from "./support/choose.ts";
import { rounded } from "./support/measure.ts";
import { Stores } from "./support/stores.ts";

const ROUTES: RouteName[] = ["floor", "one decision", "experiment"];
/** The routes take short turns, so that a slow spell of the machine falls on all. */
const ROUNDS = 15;
const WARM_UP_ROUNDS = 3;

const { values: flags } = parseArgs({
  options: {
    parts: { type: "string" },
    stores: { type: "string" },
    viewers: { type: "string", default: "500,20000" },
    requests: { type: "string", default: "30000" },
  },
});
const stores = new Stores();

async function overHttp(store: string, viewers: number): Promise<object[]> {
  const perRound = Math.ceil(Number(flags.requests) / ROUNDS);
  const servers = await Promise.all(
    ROUTES.map(async (route) => {
      const child = startChild<ServerApi>(new URL("ingest/server.ts", import.meta.url));
      const location = await stores.fresh(store);
      return { route, child, rates: [] as number[], ...(await child.call("start", route, location, viewers)) };
    }),
  );
  for (let round = 0; round < ROUNDS; round++) {
    for (const { port, views, rates } of servers)
      rates.push(await send(port, requestsFor(views, round * perRound, perRound)));
  }
  for (const { route, child } of servers) {
    const stored = await child.call("storedSignals");
    if (stored !== 8 * ROUNDS * perRound) throw new Error(`"${route}" stored only ${stored} signals.`);
    await child.stop();
  }
  // The harmonic mean is all requests over all time, so a round with a checkpoint or a full collection counts in full.
  const rates = servers.map(
    ({ rates }) => (ROUNDS - WARM_UP_ROUNDS) / rates.slice(WARM_UP_ROUNDS).reduce((sum, rate) => sum + 1 / rate, 0),
  );
  return ROUTES.map((route, i) => ({
    store,
    viewers,
    route,
    "batches/s": rounded(rates[i] as number),
    "of the floor": Number(((rates[i] as number) / (rates[0] as number)).toFixed(2)),
  }));
}

const parts = choose(flags.parts, ["http", "cost", "memory"]);
if (parts.includes("http")) {
  const rows: object[] = [];
  for (const store of choose(flags.stores, ["sqlite", "postgres"])) {
    if (store === "postgres") await stores.server();
    for (const viewers of flags.viewers.split(",")) rows.push(...(await overHttp(store, Number(viewers))));
  }
  console.table(rows);
}
if (parts.includes("cost")) console.table(await costByViewers(await stores.fresh("sqlite")));
if (parts.includes("memory")) console.table(await heapByViewers(await stores.fresh("sqlite"), 1_000_000));
process.exit();
