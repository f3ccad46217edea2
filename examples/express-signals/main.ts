/** Starts the Express app, sends it one simulated visit, and prints the reward. */

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { createLoom } from "loom-runtime";
import { experiment, type SignalBatch } from "loom-runtime/ui";
import { createApp } from "./app.ts";

const loom = await createLoom({ store: ":memory:" });
const pseudonymKey = randomBytes(32);
const layout = experiment(loom, {
  name: "layout",
  variants: ["flat", "tabs"],
  outcomes: ["task-approved"],
  pseudonymKey,
});
const server = createApp(layout, () => ({ id: "demo-user", tenant: "demo" })).listen(0, "127.0.0.1");
await once(server, "listening");
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

const { variant, view } = await (await fetch(`${origin}/layout`)).json();
const batch: SignalBatch = {
  v: 1,
  batchId: "visit-1",
  view,
  signals: [
    { kind: "exposure", node: "chart" },
    { kind: "exposure", node: "table" },
    { kind: "engagement", node: "chart", action: "click", count: 1 },
    { kind: "outcome", name: "task-approved", success: true },
  ],
};
const { status } = await fetch(`${origin}/signals`, { method: "POST", body: JSON.stringify(batch) });
const { recorded } = await layout.settle({ olderThan: 0 });
console.log(`Served "${variant}". The signals got a ${status}, and the reward is ${recorded[0]?.score}.`);

server.close();
await loom.close();
