/** A worker that holds each execution in the phase that its id names, until it is killed. */

import { createLoom } from "../index.ts";
import { crashFlow } from "./crash-flow.fixture.ts";

const [store, folder, url] = process.argv.slice(2);
const hold = (id, phase) => (id.startsWith(`${phase}-`) ? new Promise(() => process.send(id)) : undefined);
await createLoom({ store, flows: [crashFlow(folder, url, hold)], leaseMs: 2_000 });
process.on("disconnect", () => process.exit());
