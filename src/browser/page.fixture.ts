/** A real page on loopback, with the browser entry point as the global `loom`, and a host that keeps what it is sent. */

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { build } from "esbuild";
import { onTestFinished } from "vitest";

const bundling = build({ entryPoints: ["src/browser/index.ts"], globalName: "loom", bundle: true, write: false });

export const COLLECT = `<script>
  drops = [];
  collector = new loom.SignalCollector({
    view: { experienceId: "home", versionHash: "1" }, endpoint: "/signals", flushMs: 3600000, onDrop: (why) => drops.push(why),
  });
  stop = loom.observe(document.querySelector("main") ?? document, collector);
</script>`;

export async function serveHost(body: string) {
  const script = (await bundling).outputFiles[0].text;
  const host = { url: "", statuses: [], tried: [], batches: [], signals: () => host.batches.flatMap((b) => b.signals) };
  const server = createServer(async (request, response) => {
    if (request.method === "POST") {
      const batch = await json(request);
      const status = host.statuses.shift() ?? 204;
      host.tried.push(batch);
      if (status === 204) host.batches.push(batch);
      response.writeHead(status).end(status === 204 ? undefined : "refused");
    } else {
      const page = request.url === "/" ? `<script>${script}</script><body style="margin:0">${body}` : "elsewhere";
      response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(`<!doctype html>${page}`);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  host.url = `http://127.0.0.1:${server.address().port}/`;
  return host;
}

export async function openPage(browser, body: string, { clock = false } = {}) {
  const host = await serveHost(body);
  const context = await browser.newContext({ viewport: { width: 800, height: 600 }, locale: "en-US" });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  if (clock) await page.clock.install();
  await page.goto(host.url);
  return { host, page };
}
