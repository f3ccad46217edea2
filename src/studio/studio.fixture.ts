import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { buildStudio } from "../../scripts/build-studio.mjs";
import { launchChromium } from "../../test/support/chromium.ts";
import { freshStore } from "../../test/support/stores.ts";
import { createLoom, executionAccessPolicy } from "../index.ts";
import { startStudio } from "./index.ts";

const access = executionAccessPolicy({ rules: { read: () => true, signal: () => true } });

/** Gives a function that makes a store, an app that runs `flows` on it, and a studio with its own connection. */
export function studios() {
  const pageFolder = mkdtempSync(join(tmpdir(), "loom-studio-"));
  beforeAll(() => buildStudio(pageFolder));
  afterAll(() => rmSync(pageFolder, { recursive: true }));
  return async ({ flows = [], kind = "sqlite", ...options } = {}) => {
    const store = await freshStore(kind);
    const app = await createLoom({ store, flows });
    const loom = await createLoom({ store, worker: false, access });
    const studio = await startStudio({ loom, label: "test.db", port: 0, pageFolder, by: "tester", ...options });
    onTestFinished(async () => {
      await studio.close();
      await Promise.all([loom.close(), app.close({ graceMs: 0 })]);
    });
    const ask = (path, body, signal) =>
      fetch(`${studio.origin}/api${path}`, {
        method: body ? "POST" : "GET",
        headers: { authorization: `Bearer ${studio.token}` },
        body: JSON.stringify(body),
        signal,
      });
    /** The last line of a long request. */
    const job = async (path, body) => JSON.parse((await (await ask(path, body)).text()).trim().split("\n").at(-1));
    return { app, loom, studio, ask, job };
  };
}

/**
 * Gives a function that opens a studio in Chromium. A test fails if its page throws, breaks the
 * content security policy, or asks anything of another origin.
 */
export function pages() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());
  return async ({ origin, token }, path, { unlocked = true, ...options } = {}) => {
    const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, ...options });
    context.setDefaultTimeout(20_000);
    const faults = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (line) => /Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
    context.on("request", (request) => request.url().startsWith(`${origin}/`) || faults.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    const page = await context.newPage();
    await page.goto(`${origin}${path}${unlocked ? `#token=${token}` : ""}`);
    return page;
  };
}

/** For an assertion on the text of what `locator` finds, which waits for it to hold. */
export function textOf(locator) {
  return expect.poll(async () => (await locator.allInnerTexts()).join("\n"));
}

export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

/** A policy that takes a millisecond a step, and counts them. */
export function slowPolicy() {
  const policy = {
    id: "slow",
    version: "1",
    calls: 0,
    select(_, actions) {
      policy.calls++;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
      return { action: actions[0], propensity: 1 };
    },
  };
  return policy;
}
