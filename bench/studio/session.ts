import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { Browser, Page } from "playwright-core";
import { median, rounded } from "../support/measure.ts";

const TARGET_MS = 300;
const REPEATS = 5;
const LOOM = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export interface Session {
  /** A second tab, for the long requests that go on beside what is measured. */
  readonly beside: Page;
  /** Loads `path` afresh, and gives the time from the start of navigation to the frame that holds `selector`. */
  load(page: Page, path: string, selector: string): Promise<number>;
  /** A row of the table of views. A median over the target fails the run. */
  measure(view: string, query: string, selector: string): Promise<object>;
  /** The longest that the server kept a small request waiting while `work` went on. */
  longestWait(work: Promise<unknown>): Promise<number>;
  close(): Promise<void>;
}

async function launch(store: string): Promise<{ url: URL; stop(): void }> {
  const args = [LOOM, "studio", "--store", store, "--port", "0", "--read-only"];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  process.once("exit", () => child.kill());
  for await (const line of createInterface(child.stdout)) {
    if (line.includes("#token=")) return { url: new URL(line.trim()), stop: () => child.kill() };
  }
  throw new Error("The studio did not start.");
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The built studio on `store`, open in the browser. */
export async function openSession(browser: Browser, store: string): Promise<Session> {
  const { url, stop } = await launch(store);
  const context = await browser.newContext();
  context.setDefaultTimeout(300_000);
  const [tab, beside] = [await context.newPage(), await context.newPage()];
  const load: Session["load"] = async (page, path, selector) => {
    // Chromium may give a tab that is behind another only one frame a second.
    await page.bringToFront();
    await page.goto(url.origin + path, { waitUntil: "commit" });
    const shown = await page.waitForFunction((wanted) => document.querySelector(wanted) && performance.now(), selector);
    return (await shown.jsonValue()) as number;
  };
  await load(tab, `/executions${url.hash}`, "[data-row]");
  return {
    beside,
    load,
    async measure(view, query, selector) {
      const times: number[] = [];
      while (times.length < REPEATS) times.push(await load(tab, `/executions${query}`, selector));
      const met = median(times) <= TARGET_MS;
      if (!met) process.exitCode = 1;
      const [typical, worst] = [median(times), Math.max(...times)].map(rounded);
      return { view, "median ms": typical, "worst ms": worst, target: met ? "met" : "MISSED" };
    },
    async longestWait(work) {
      let longest = 0;
      const ended = work.then(() => true);
      const tick = (): Promise<boolean> => new Promise((resolve) => setTimeout(resolve, 20, false));
      while (!(await Promise.race([ended, tick()]))) {
        longest = Math.max(longest, await timed(async () => (await fetch(`${url.origin}/icon.svg`)).text()));
      }
      return longest;
    },
    async close() {
      stop();
      await context.close();
    },
  };
}
