/**
 * How quickly the built studio opens lists and timelines in Chromium, idle and while it evaluates, on a
 * small store and a large one. Exits 1 if a median is over 300 ms.
 *
 *   npm run build && npx tsx bench/studio.ts [--executions 1000000]
 */

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { createLoom, openStore } from "loom-runtime";
import { evaluatePolicy, trajectories } from "loom-runtime/learning";
import { fixed } from "loom-runtime/policies";
import type { Page } from "playwright-core";
import { launchChromium } from "../test/support/chromium.ts";
import { median, rounded } from "./support/measure.ts";
import { seededFile } from "./support/seed.ts";

const TARGET_MS = 300;
const REPEATS = 5;
const LOOM = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const EVALUATE = `/evaluate?decision=route&candidate=always:"large"`;

const { values } = parseArgs({ options: { executions: { type: "string", default: "1000000" } } });

async function launch(store: string): Promise<{ url: URL; stop(): void }> {
  const args = [LOOM, "studio", "--store", store, "--port", "0", "--read-only"];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  process.once("exit", () => child.kill());
  for await (const line of createInterface(child.stdout)) {
    if (line.includes("#token=")) return { url: new URL(line.trim()), stop: () => child.kill() };
  }
  throw new Error("The studio did not start.");
}

/** Loads the page afresh, and gives the time from the start of navigation to the frame that holds `selector`. */
async function load(page: Page, url: string, selector: string): Promise<number> {
  await page.goto(url, { waitUntil: "commit" });
  const shown = await page.waitForFunction((wanted) => document.querySelector(wanted) && performance.now(), selector);
  return (await shown.jsonValue()) as number;
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

const browser = await launchChromium();
const views: object[] = [];
const scans: object[] = [];

for (const executions of [1000, Number(values.executions)]) {
  const file = await seededFile(executions);
  const store = await openStore(file, { mode: "read" });
  const loom = await createLoom({ store, worker: false });
  const [middle] = await store.executions.list({ before: executions / 2, limit: 1 });
  const id = middle?.stream.slice("execution/".length) as string;
  const { url, stop } = await launch(file);
  const context = await browser.newContext();
  context.setDefaultTimeout(300_000);
  const page = await context.newPage();
  await load(page, `${url.origin}/executions${url.hash}`, "[data-row]");

  const measure = async (view: string, query: string, selector: string, repeats = REPEATS): Promise<void> => {
    const times: number[] = [];
    while (times.length < repeats) times.push(await load(page, `${url.origin}/executions${query}`, selector));
    const met = median(times) <= TARGET_MS;
    if (!met) process.exitCode = 1;
    const [typical, worst] = [median(times), Math.max(...times)].map(rounded);
    views.push({ executions, view, "median ms": typical, "worst ms": worst, target: met ? "met" : "MISSED" });
  };
  await measure("newest", "", "[data-row]");
  await measure("failed", "?status=failed", "[data-row]");
  await measure("a page halfway down", `?after=${id}`, "[data-row]");
  await measure("a flow that never ran", "?flow=none", ".empty");
  await measure("a timeline", `?id=${id}`, ".timeline");

  const evaluating = await context.newPage();
  const summaryMs = await load(evaluating, `${url.origin}/decisions`, ".chart svg");
  const evaluationMs = await load(evaluating, url.origin + EVALUATE, ".verdict");
  const libraryMs = await timed(() => evaluatePolicy(trajectories(loom.events()), fixed("large")));
  let cancelMs: number | undefined;
  if (evaluationMs > 3000) {
    await load(evaluating, url.origin + EVALUATE, ".chart svg");
    await measure("newest, during an evaluation", "", "[data-row]", 3);
    await measure("a timeline, during an evaluation", `?id=${id}`, ".timeline", 3);
    // There is a Cancel button only if the evaluation lasted through those.
    await evaluating.getByRole("button", { name: "Cancel" }).focus({ timeout: 1000 });
    cancelMs = await timed(async () => {
      await evaluating.keyboard.press("Enter");
      await evaluating.getByText("Cancelled").waitFor();
    });
  }
  scans.push({
    executions,
    "Decisions s": rounded(summaryMs / 1000),
    "evaluation s": rounded(evaluationMs / 1000),
    "library alone s": rounded(libraryMs / 1000),
    "cancel ms": cancelMs && rounded(cancelMs),
  });
  stop();
  await Promise.all([context.close(), loom.close().then(() => store.close())]);
}
await browser.close();

console.log("SQLite, simulated tickets. Each time is a whole page load in Chromium, script and all.");
console.table(views);
console.table(scans);
