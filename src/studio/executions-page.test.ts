import { describe, expect, test } from "vitest";
import { defineFlow } from "../index.ts";
import { pendingApprovals } from "../run/index.ts";
import { pages, press, region, studios, textOf } from "./studio.fixture.ts";
import { refundDesk, serveTickets, support } from "./traffic.fixture.ts";

const launch = studios();
const open = pages();

describe("Executions", () => {
  test("filters, pages and opens a timeline from the keyboard", async () => {
    const { app, studio } = await launch({ flows: [support] });
    await app.run(support, { topic: "api", fail: "No answer came." }, { id: "broken" }).catch(() => {});
    await serveTickets(app, 120);
    await app.recordOutcome("ticket-118", { key: "kept", score: 0.5 });
    const page = await open(studio, "/executions");
    const first = page.locator("[data-row]").first();
    await textOf(first).toBe("ticket-119");
    for (const [key, id] of [
      ["n", 69],
      ["n", 19],
      ["p", 69],
      ["p", 119],
    ]) {
      await page.keyboard.press(key);
      await textOf(first).toBe(`ticket-${id}`);
    }
    for (const key of ["j", "j", "Enter"]) await page.keyboard.press(key);
    const timeline = region(page, "Timeline");
    await textOf(timeline).toMatch(/Decision route.*small\s+33.3%.*topic: 'outage'.*Step answer.*kept scored 0.5/s);

    await page.keyboard.press("Escape");
    await page.getByLabel("Status").selectOption("failed");
    await textOf(page.locator("[data-row]")).toBe("broken");
    await first.click();
    await timeline.getByRole("link", { name: "Errors" }).click();
    await textOf(timeline.locator(".type")).toBe("step.failed\nexecution.failed");
    await textOf(timeline).toContain("No answer came.");
    await page.getByLabel("Flow").fill("other");
    await page.keyboard.press("Enter");
    await textOf(page.locator("main")).toContain("No execution matches");
  });

  test("pages a long timeline, follows a child, and shows new executions unasked", async () => {
    const leaf = defineFlow("leaf", () => new Map([["big", 10n]]));
    const long = defineFlow("long", async (ctx) => {
      for (let n = 0; n < 250; n++) await ctx.step("count", () => n);
      await ctx.child(leaf);
    });
    const { app, studio } = await launch({ flows: [long, leaf] });
    const page = await open(studio, "/executions");
    await textOf(page.locator("main")).toContain("No executions yet");
    await app.run(long, undefined, { id: "../a b/?#%" });
    await page.getByRole("link", { name: "../a b/?#%", exact: true }).click();
    await textOf(region(page, "Timeline")).toContain("1 to 100 of 254");
    await textOf(page.locator(".facts")).toContain("Children");
    await page.getByRole("link", { name: "Go to the end" }).click();
    await page.getByRole("link", { name: "Open it" }).click();
    await textOf(region(page, "Timeline")).toContain("Map(1) { 'big' => 10n }");
  });

  test("reads a large value only when it is opened", async () => {
    const flow = defineFlow("large", (ctx) => ctx.step("fetch", () => `${"x".repeat(20_000)} the end`).then(() => 1));
    const { app, studio, ask } = await launch({ flows: [flow] });
    await app.run(flow, undefined, { id: "l" });
    expect((await (await ask("/execution?id=l")).text()).length).toBeLessThan(2000);
    const page = await open(studio, "/executions?id=l");
    await page.locator("summary").click();
    await textOf(page.locator("details pre")).toMatch(/^'x{20000} the end'$/);
  });

  test("gives the year of a time in another, and a long version pushes no column out of view", async () => {
    const flow = defineFlow("yearly", (ctx) => ctx.sleep("long", 800 * 86_400_000), { version: "v".repeat(300) });
    const { app, studio } = await launch({ flows: [flow] });
    await app.start(flow, undefined, { id: "y" });
    await expect.poll(() => app.status("y")).toHaveProperty("wakeAt");
    const page = await open(studio, "/executions");
    expect(await page.locator(".list .scroll").evaluate((list) => list.scrollWidth - list.clientWidth)).toBe(0);
    await page.locator("[data-row]").click();
    await textOf(page.locator(".facts")).toContain(`, ${new Date((await app.status("y")).wakeAt).getFullYear()},`);
  });

  async function waitingRun(options) {
    const effects = [];
    const desk = refundDesk(effects);
    const { app, studio } = await launch({ flows: [desk], ...options });
    await app.start(desk, { order: "o-1", note: "paid \u202e001\u{e0041}" }, { id: "o-1" });
    await expect.poll(() => pendingApprovals(app)).toHaveLength(1);
    const page = await open(studio, "/executions");
    await region(page, "Waiting for approval").getByRole("link").click();
    return {
      app,
      page,
      dialog: page.getByRole("dialog"),
      refunds: () => effects.filter(({ action }) => action === "refund"),
    };
  }

  test("approves a governed run's action, and shows its selections, fallbacks and tokens", async () => {
    const { page, dialog, refunds } = await waitingRun();
    await textOf(region(page, "refund waits for approval")).toMatch(/"amount": 25.*paid \\u202e001\\udb40\\udc41/s);
    await press(page, "Approve");
    await press(dialog, "Approve");
    const selections = region(page, "Selections");
    await textOf(selections).toMatch(/2 fallbacks.*1 model call, 412 tokens in and 23 out/);
    await textOf(selections).toMatch(/look_up.*97.0%.*refund.*Fell back to Rule.*look_up, was overruled.*412/s);
    expect(refunds()).toMatchObject([{ arguments: { amount: 25 } }]);
  });

  test("an edit that the schema refuses can be corrected", async () => {
    const { app, page, dialog, refunds } = await waitingRun();
    await press(page, "Edit");
    expect(await dialog.getByRole("textbox").inputValue()).toContain("paid \\u202e001");
    await dialog.getByRole("textbox").fill('{"amount": "ten"}');
    await press(dialog, "Approve");
    await textOf(dialog).toContain("schema refused the edit");
    await dialog.getByRole("textbox").fill('{"amount": 10, "note": "half"}');
    await press(dialog, "Approve");
    await app.result("o-1");
    expect(refunds()).toMatchObject([{ arguments: { amount: 10 } }]);
  });

  test("denies with a reason, and executes nothing", async () => {
    const { page, dialog, refunds } = await waitingRun();
    await press(page, "Deny");
    await dialog.getByRole("textbox").fill("Past the return window.");
    await press(dialog, "Deny");
    await textOf(region(page, "Selections")).toMatch(/denied.*Past the return window.*close/s);
    expect(refunds()).toEqual([]);
  });

  test("the governor judges the principal given at launch", async () => {
    const { page, dialog, refunds } = await waitingRun({ principal: { id: "clerk", tenant: "shop" } });
    await press(page, "Approve");
    await press(dialog, "Approve");
    await textOf(dialog).toContain("does not let this sender answer");
    expect(refunds()).toEqual([]);
  });
});

describe("every page", () => {
  test("says what to do with an empty store, in either theme", async () => {
    const { studio } = await launch();
    const page = await open(studio, "/", { colorScheme: "dark" });
    for (const [key, text] of [
      ["1", "decisions"],
      ["4", "executions"],
      ["2", "decisions"],
      ["3", "experiments"],
    ]) {
      await page.getByRole("navigation", { name: "Pages" }).waitFor();
      await page.keyboard.press(key);
      await textOf(page.locator(".empty")).toContain(`No ${text} yet`);
    }
    const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    expect(await background()).toBe("rgb(15, 16, 21)");
    await page.keyboard.press("t");
    await page.reload();
    expect(await background()).toBe("rgb(246, 247, 249)");
  });

  test("shows logged markup as text, and hidden characters as escapes", async () => {
    const markup = "<b id=logged>bold</b>\u202e";
    const flow = defineFlow(markup, async (ctx) => {
      const policy = { id: markup, version: markup, propensity: 0.5 };
      await ctx.decide(markup, () => markup, { alternatives: [markup, "b"], context: { [markup]: markup }, policy });
      await ctx.outcome({ decisionId: markup, key: markup, score: 1 });
      throw new Error(markup);
    });
    const { app, studio } = await launch({ flows: [flow], label: markup });
    await app.run(flow, markup, { id: markup }).catch(() => {});
    await app.pin(markup, {}, { by: markup });
    const views = { "/decisions": ".chart > svg", "/evaluate": "tbody", [`/executions?id=${markup}`]: ".timeline" };
    for (const [path, ready] of Object.entries(views)) {
      const page = await open(studio, path);
      await page.locator(ready).first().hover();
      await textOf(page.locator("main")).toContain("<b id=logged>bold</b>\\u202e");
      expect(await page.locator("body").textContent()).not.toContain("\u202e");
      expect(await page.locator("#logged").count()).toBe(0);
    }
  });

  test("a copied link has no token, and opens once one is given", async () => {
    const { app, studio } = await launch({ flows: [support] });
    await serveTickets(app, 2);
    const path = "/executions?id=ticket-1";
    const page = await open(studio, path, { permissions: ["clipboard-read", "clipboard-write"] });
    await press(page, "Copy link");
    await textOf(page.getByRole("status")).toContain("Link copied");
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    expect([copied, page.url()]).toEqual([studio.origin + path, studio.origin + path]);
    expect(await page.context().cookies()).toEqual([]);

    const stranger = await open(studio, path, { unlocked: false });
    await stranger.getByLabel("The launch address").fill("an-older-token");
    await press(stranger, "Unlock");
    await textOf(stranger.locator("main")).toContain("not this launch's");
    await stranger.getByLabel("The launch address").fill(studio.url);
    await press(stranger, "Unlock");
    await textOf(region(stranger, "Timeline")).toContain("Decision route");
  });
});
