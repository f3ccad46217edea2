import { once } from "node:events";
import { serve } from "@hono/node-server";
import { build } from "esbuild";
import { Hono } from "hono";
import { createLoom, defineFlow } from "loom-runtime";
import { stableBucketPolicy } from "loom-runtime/policies";
import * as ui from "loom-runtime/ui";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../../test/support/chromium.ts";
import { freshStore } from "../../test/support/stores.ts";
import { createPlanner, sources } from "./planner.ts";

const pseudonymKey = "a key that only the tests use";
const mayView = ({ source }) => source !== "spend";
const CLIENT = `
  import { observe, renderSurface, SignalCollector } from "loom-runtime/browser";
  const surface = await (await fetch("surface")).json();
  window.collector = new SignalCollector({ view: surface.view, endpoint: "signals" });
  document.body.append(renderSurface(surface));
  // Dwell is left out, so that a slow machine earns no engagement.
  collector.dwell = () => {};
  const exposure = collector.exposure.bind(collector);
  window.exposed = new Set();
  collector.exposure = (node, options) => (exposure(node, options), exposed.add(node));
  observe(document.body, collector);`;

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
}, 300_000);
afterAll(() => browser.close());

/** Plans a page for each viewer, who is named by the path, and takes their signals. */
async function startHost() {
  const planner = createPlanner(stableBucketPolicy({ id: "home" }));
  const turn = defineFlow("plan", (ctx, unit: string) => planner.plan(ctx, { goal: "Is the service healthy?", unit }));
  const loom = await createLoom({ store: await freshStore("sqlite"), flows: [turn] });
  onTestFinished(() => loom.close());
  const { store } = loom;
  const pages = new Map();
  const visibleTo = (viewer, _, view) => ui.visibleNodes(pages.get(view.experienceId), { viewer, mayView });
  const links = new ui.DecisionLinks({ store, visibleTo });
  const seen = new ui.SeenLog({ store, pseudonymKey });
  const ledger = new ui.VoteLedger({ log: ui.eventStoreLineageStore(store), pseudonymKey, outcomes: ["approved"] });
  const exposure = ui.seenLogExposure(seen, { versionIsEnough: false });
  const results = [];
  const handle = ui.signalHandler(new ui.SignalIngestor({ links, ledger, exposure }), {
    onResult: (result) => results.push(result),
  });

  const stdin = { contents: CLIENT, resolveDir: import.meta.dirname };
  const bundle = await build({ stdin, bundle: true, format: "esm", conditions: ["loom-source"], write: false });
  const viewerOf = (c) => ({ id: c.req.param("user"), tenant: "acme" });
  const decisions = new Map();
  const app = new Hono()
    .get("/:user/", (c) => c.html(`<!doctype html><body><script type="module">${bundle.outputFiles[0].text}</script>`))
    .post("/:user/signals", (c) => handle(c.req.raw, viewerOf(c)))
    .get("/:user/surface", async (c) => {
      const viewer = viewerOf(c);
      const result = await loom.run(turn, ui.unitAlias(pseudonymKey, viewer.id));
      const { experience, report } = result;
      const provenance = new ui.ProvenanceLedger().record(experience, ui.plannerProvenance(result));
      await links.register(experience.id, experience.versionHash, ui.linkFromLedger(provenance, viewer));
      pages.set(experience.id, experience);
      decisions.set(viewer.id, { executionId: report.executionId, ...report.variant });
      const { surface, nodes } = await ui.compileExperience(experience, { viewer, sources, mayView, pseudonymKey });
      await seen.record(viewer, surface.view, { nodes });
      return c.json(surface);
    });
  const server = serve({ fetch: app.fetch, port: 0, hostname: "127.0.0.1", overrideGlobalObjects: false });
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, loom, links, ledger, decisions, results };
}

test("a planned page of each variant is drawn, used and left, and rewards the planner's decision", async () => {
  const { url, loom, links, ledger, decisions, results } = await startHost();
  const context = await browser.newContext({ viewport: { width: 800, height: 2000 } });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const exposed = (count) => page.waitForFunction((size) => window.exposed?.size === size, count);
  const visited = new Set();
  for (let user = 0; visited.size < 2; user++) {
    await page.goto(`${url}/user-${user}/`);
    await page.click("[data-loom-node=p99]");
    const decision = decisions.get(`user-${user}`);
    visited.add(decision.name);
    if (decision.name === "tabs") {
      await exposed(2);
      await page.getByRole("tab", { name: "Changes" }).click();
      await page.click("[data-loom-node=deploys]");
    }
    await exposed(4);
    expect(await page.innerHTML(".loom-surface")).not.toMatch(/spend|18,?400/i);
    await page.evaluate(
      decision.name === "tabs" ? "collector.outcome('approved'), collector.feedback(5)" : "collector.feedback(2)",
    );
    await page.goto("about:blank");
    await expect.poll(async () => (await ledger.summary(decision)).rating).toBeDefined();
  }
  const terms = { rewardId: "default", closeId: "end", authorize: () => ({ system: true }) };
  await ui.settleRewards({ ...terms, ledger, runtime: loom, decisions: links.decisions({ olderThan: 0 }) });
  const { rows } = await ui.evaluateVariants(loom.events(), terms);
  // Each exposes three nodes and a placeholder.
  expect(rows.map(({ variant, report }) => [variant, report.estimatedValue])).toEqual([
    ["tabs", expect.closeTo((2 / 4 + 2 * 1 + 3 * 1) / 6, 12)],
    ["flat", expect.closeTo((1 / 4 + 2 * 0.25 + 3 * 0) / 6, 12)],
  ]);
  expect(results.flatMap(({ rejected }) => rejected)).toEqual([]);
});
