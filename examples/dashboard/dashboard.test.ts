import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../../test/support/chromium.ts";
import { FROM_SOURCE } from "../../test/support/processes.ts";
import { freshStore } from "../../test/support/stores.ts";

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
}, 300_000);
afterAll(() => browser.close());

async function startDashboard() {
  const env = { ...process.env, PORT: "0", LOOM_STORE: await freshStore("sqlite"), PSEUDONYM_KEY: "k".repeat(32) };
  const server = spawn(process.execPath, [...FROM_SOURCE, `${import.meta.dirname}/main.ts`], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void server.kill());
  const [line] = await once(server.stdout, "data");
  const url = String(line).match(/http\S+/)[0];
  const context = await browser.newContext({ viewport: { width: 1200, height: 560 }, baseURL: url });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => ["warning", "error"].includes(message.type()) && problems.push(message.text()));
  return { url, context, page, problems };
}

/** Lets the browser lay out and report what is on screen. It is called from outside, as the page's clock is stopped. */
const painted = (page) =>
  page.evaluate(async () => {
    for (let frame = 0; frame < 2; frame++) {
      await new Promise((resolve) => new IntersectionObserver(resolve).observe(document.body));
    }
  });

// Reward = (1 × engaged / exposed + 2 × (rating - 1) / 4 + 3 × approved) / 6.
const VISITS = {
  flat: {
    // Exposed: p99, errors, the placeholder and latency, then by scrolling deploys and next.
    // Engaged: p99 by a click and latency by an expand. Rated 2, and did not approve.
    reward: (2 / 6 + 2 * 0.25 + 3 * 0) / 6,
    async act(page) {
      await page.click("[data-loom-node=p99]");
      await page.click("[data-loom-node=latency] summary");
      await page.evaluate("scrollTo(0, document.body.scrollHeight)");
      await painted(page);
      await page.getByLabel("2 out of 5").check();
    },
  },
  tabs: {
    // Exposed: the four of the first tab, then deploys and next in the second.
    // Engaged: errors by a click, and both of the second tab by staying six seconds. Rated 4, and approved.
    reward: (3 / 6 + 2 * 0.75 + 3 * 1) / 6,
    async act(page) {
      await page.click("[data-loom-node=errors]");
      await page.getByRole("tab", { name: "Releases" }).click();
      await page.evaluate("scrollTo(0, document.body.scrollHeight)");
      await painted(page);
      await page.clock.runFor(6_000);
      await page.getByLabel("4 out of 5").check();
      await page.click("#approve");
    },
  },
};

test("a visit to each layout settles to the reward worked out by hand, and the report shows it", async () => {
  const { url, context, page, problems } = await startDashboard();
  // With the clock stopped no dwell builds up unasked, and only leaving the page can send the rating.
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(60_000);
  const visits = { flat: 0, tabs: 0 };
  while (visits.flat === 0 || visits.tabs === 0) {
    await page.goto("/");
    await painted(page);
    const variant = await page.textContent("#variant");
    visits[variant]++;
    await VISITS[variant].act(page);
    await page.goto("about:blank");
    const panel = async () => (await context.request.get("/report")).text();
    await expect.poll(panel).toContain(`<output id="reward">${VISITS[variant].reward.toFixed(3)}<`);
    await context.request.post("/finish", { headers: { origin: new URL(url).origin }, maxRedirects: 0 });
  }
  const { rows, winner } = await (await context.request.get("/report.json")).json();
  expect(rows.map(({ variant, settled, report }) => [variant, settled, report.estimatedValue])).toEqual([
    ["tabs", visits.tabs, expect.closeTo(5 / 6, 12)],
    ["flat", visits.flat, expect.closeTo(5 / 36, 12)],
  ]);
  expect(winner).toBeUndefined();
  await page.goto("/");
  await expect.poll(() => page.locator("#report td:nth-of-type(2)").allTextContents()).toEqual(["0.833", "0.139"]);
  expect(await page.content()).not.toMatch(/spend|18,?400/i);
  expect(problems).toEqual([]);
});

test("the panel follows a person's clicks, a reload keeps their layout, and enough visitors name a winner", async () => {
  const { page, problems } = await startDashboard();
  const text = (selector) => () => page.textContent(selector).catch(() => "");
  await page.goto("/");
  await expect.poll(text("#reward")).toBe("0.000");
  await page.click("#approve");
  await expect.poll(text(".term:last-child")).toContain("1.00");
  const variant = await page.textContent("#variant");
  await page.reload();
  expect(await page.textContent("#variant")).toBe(variant);
  await page.getByRole("button", { name: "Finish" }).click();
  await expect.poll(text("#report tbody tr td")).toBe("1");
  for (let round = 0; round < 2; round++) {
    await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "simulated" }).click()]);
  }
  await expect.poll(text(".winner")).toBe("tabs wins: it passed the gate.");
  expect(problems).toEqual([]);
});
