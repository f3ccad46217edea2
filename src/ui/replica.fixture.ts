/** One replica of a host, on the store in its first argument. It tells its parent its port, and its progress in settling. */

import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { createLoom } from "../index.ts";
import {
  DecisionLinks,
  eventStoreLineageStore,
  SeenLog,
  SignalIngestor,
  seenLogExposure,
  settleRewards,
  signalHandler,
  VoteLedger,
} from "./index.ts";

const [location, pseudonymKey, closeId, stallAt] = process.argv.slice(2);
const loom = await createLoom({ store: location, worker: false });
const { store } = loom;
const links = new DecisionLinks({ store, visibleTo: "everyone" });
const ledger = new VoteLedger({ log: eventStoreLineageStore(store), pseudonymKey, outcomes: ["approved"] });
const ingestor = new SignalIngestor({ links, ledger, exposure: seenLogExposure(new SeenLog({ store, pseudonymKey })) });

/** Stops for good just before or just after recording, so that the parent's kill lands in that gap. */
const runtime = {
  async recordOutcome(...call) {
    if (stallAt !== "before") await loom.recordOutcome(...call);
    if (!stallAt) return;
    process.send("stalled");
    await new Promise(() => {});
  },
};

const app = new Hono()
  .post("/signals/:viewer", async (c) => {
    let result: unknown;
    const handle = signalHandler(ingestor, { onResult: (given) => (result = given) });
    const { status } = await handle(c.req.raw, { id: c.req.param("viewer"), tenant: "acme" });
    return c.json({ status, result });
  })
  .post("/settle", async (c) => {
    const decisions = await c.req.json();
    return c.json(
      await settleRewards({ ledger, runtime, decisions, rewardId: "r", closeId, authorize: () => ({ system: true }) }),
    );
  })
  .post("/summary", async (c) => c.json(await ledger.summary(await c.req.json())));
serve({ fetch: app.fetch, port: 0, hostname: "127.0.0.1" }, ({ port }) => process.send(port));
process.on("disconnect", () => process.exit());
