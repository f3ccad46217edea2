import { randomBytes } from "node:crypto";
import { serve } from "@hono/node-server";
import { createLoom } from "loom-runtime";
import { createApp } from "./app.ts";

const { PORT = "3000", LOOM_STORE, PSEUDONYM_KEY } = process.env;
if (LOOM_STORE && !PSEUDONYM_KEY) {
  console.error("A store that lasts needs a key that does. Set PSEUDONYM_KEY to the output of: openssl rand -hex 32");
  process.exit(2);
}

const loom = await createLoom({ store: LOOM_STORE || ":memory:" });
const app = await createApp(loom, PSEUDONYM_KEY || randomBytes(32).toString("hex"));
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(PORT) }, ({ port }) => {
  console.log(`Open http://127.0.0.1:${port}/`);
});
