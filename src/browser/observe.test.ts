import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { launchChromium } from "../../test/support/chromium.ts";
import { COLLECT, openPage, serveHost } from "./page.fixture.ts";

let browser: Browser;
beforeAll(async () => {
  // Playwright turns the back-forward cache off, and people's browsers have it on.
  browser = await launchChromium({ ignoreDefaultArgs: ["--disable-back-forward-cache"] });
}, 300_000);
afterAll(() => browser.close());

const box = (id, style = "", inner = id) =>
  `<div id="${id}" data-loom-node="${id}" style="height:50px;${style}">${inner}</div>`;

async function open(body, options) {
  const { host, page } = await openPage(browser, body + COLLECT, options);
  const flushed = async () => {
    await page.evaluate("collector.flush()");
    return host.signals();
  };
  const exposed = async () => [...new Set((await flushed()).map(({ node }) => node))].sort();
  const engagements = () => host.signals().filter(({ kind }) => kind === "engagement");
  return { host, page, flushed, exposed, engagements };
}

/** Playwright keeps every page visible, so the page is told what a browser would tell it. */
const setHidden = (page, hidden) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  }, hidden);

describe("exposure", () => {
  test("needs half of the node in the viewport, and follows scrolling", async () => {
    const { page, exposed } = await open(
      `${box("top", "height:590px")}${box("edge")}${box("far", "margin-top:3000px")}`,
    );
    await expect.poll(exposed).toEqual(["top"]);
    await page.evaluate("scrollTo(0, 30)");
    await expect.poll(exposed).toEqual(["edge", "top"]);
  });

  test("reaches a node far taller than the screen", async () => {
    const { page, exposed } = await open(box("top", "height:590px") + box("tall", "height:50000px"));
    await expect.poll(exposed).toEqual(["top"]);
    await page.evaluate("scrollTo(0, 200)");
    await expect.poll(exposed).toEqual(["tall", "top"]);
  });

  test("leaves out a hidden tab's nodes, however it is hidden, until it is shown", async () => {
    const { page, exposed } = await open(`${box("shown")}
      <section hidden>${box("a")}</section>
      <section style="visibility:hidden">${box("b")}</section>
      <section style="opacity:0">${box("c")}</section>
      <section style="height:0;overflow:hidden">${box("d")}</section>
      <details><summary>More</summary>${box("e")}</details>`);
    await expect.poll(exposed).toEqual(["shown"]);
    await page.evaluate(() => {
      for (const section of document.querySelectorAll("section")) Object.assign(section, { hidden: false, style: "" });
      document.querySelector("details").open = true;
    });
    await expect.poll(exposed).toEqual(["a", "b", "c", "d", "e", "shown"]);
  });

  test("covers nodes added, marked or renamed later, within the root alone", async () => {
    const { page, exposed } = await open(`${box("outside")}<main data-loom-node="root">${box("old")}<p>x</p></main>`);
    await expect.poll(exposed).toEqual(["old", "root"]);
    await page.evaluate((added) => {
      document.querySelector("p").dataset.loomNode = "marked";
      document.querySelector("#old").dataset.loomNode = "renamed";
      document.querySelector("main").insertAdjacentHTML("beforeend", `text<div>${added}</div>`);
    }, box("added"));
    await expect.poll(exposed).toEqual(["added", "marked", "old", "renamed", "root"]);
  });

  test("reports a placeholder as restricted, and a bad id to onDrop", async () => {
    const { page, flushed } = await open(`<p data-loom-node="r-1" data-loom-restricted>x</p>${box("a b")}`);
    await expect.poll(flushed).toEqual([{ kind: "exposure", node: "r-1", restricted: true }]);
    expect(await page.evaluate("drops")).toEqual([expect.stringContaining('"a b" must be')]);
  });
});

describe("engagement", () => {
  test("a click goes to the nearest node, opening is an expand, and a script's click is neither", async () => {
    const inner = box("inner", "", '<button onclick="event.stopPropagation()">Go</button>');
    const more = box("more", "", '<details><summary>More</summary></details><a aria-expanded="false">All</a>');
    const { page, flushed, engagements } = await open(box("outer", "height:100px", inner) + more);
    await page.click("button");
    await page.keyboard.press("Enter");
    await page.click("a");
    await page.click("summary");
    await page.evaluate("outer.click()");
    await flushed();
    expect(engagements()).toEqual([
      { kind: "engagement", node: "inner", action: "click", count: 2 },
      { kind: "engagement", node: "more", action: "expand", count: 2 },
    ]);
  });

  test("dwell counts time in view alone, and two elements of one node once", async () => {
    const { page, exposed, engagements } = await open(box("stays") + box("stays") + box("goes"), { clock: true });
    await expect.poll(exposed).toEqual(["goes", "stays"]);
    await page.clock.runFor(1_500);
    await page.evaluate("goes.remove()");
    await page.clock.runFor(16_000);
    await page.clock.fastForward("01:00:00");
    await page.evaluate("collector.close()");
    expect(engagements().map(({ node, bucket }) => [node, bucket])).toEqual([
      ["stays", 2],
      ["goes", 1],
    ]);
  });

  test("teardown stops it all", async () => {
    const { page, exposed, engagements } = await open(box("a"), { clock: true });
    await expect.poll(exposed).toEqual(["a"]);
    await page.evaluate((added) => {
      stop();
      document.body.insertAdjacentHTML("beforeend", added);
    }, box("b"));
    await page.click("#b");
    await page.clock.runFor(31_000);
    expect(await exposed()).toEqual(["a"]);
    expect(engagements()).toEqual([]);
  });
});

describe("the page's life", () => {
  test("hiding flushes, stops the clock and exposes nothing, and a short dwell may still grow", async () => {
    const { host, page, exposed, engagements } = await open(box("a"), { clock: true });
    await expect.poll(exposed).toEqual(["a"]);
    await page.click("#a");
    await setHidden(page, true);
    await expect.poll(engagements).toEqual([{ kind: "engagement", node: "a", action: "click", count: 1 }]);
    await page.evaluate((added) => document.body.insertAdjacentHTML("beforeend", added), box("b"));
    await page.clock.runFor(40_000);
    expect(await exposed()).toEqual(["a"]);
    await setHidden(page, false);
    await page.clock.runFor(6_000);
    await setHidden(page, true);
    await expect.poll(host.signals).toContainEqual({ kind: "engagement", node: "a", action: "dwell", bucket: 2 });
  });

  test("a tab opened behind another exposes nothing, and going behind again flushes", async () => {
    const loaded =
      "<script>setTimeout(() => (collector.outcome('loaded', document.hidden), collector.flush()), 600)</script>";
    const host = await serveHost(`${box("a")}${COLLECT}${loaded}<script>
      const exposure = collector.exposure.bind(collector);
      collector.exposure = (node) => (exposure(node), fetch("/signals", { method: "POST", body: '{"signals":[]}' }));
    </script>`);
    // These tabs are outside Playwright's contexts, so their visibility is the browser's own.
    const session = await browser.newBrowserCDPSession();
    const front = await session.send("Target.createTarget", { url: `${host.url}elsewhere` });
    const behind = await session.send("Target.createTarget", { url: host.url, background: true });
    await expect.poll(host.signals).toEqual([{ kind: "outcome", name: "loaded", success: true }]);
    await session.send("Target.activateTarget", behind);
    await expect.poll(() => host.batches.length).toBe(2);
    await session.send("Target.activateTarget", front);
    await expect.poll(host.signals).toContainEqual({ kind: "exposure", node: "a" });
  });

  test.each([
    ["navigating away", (page, host) => page.goto(`${host.url}elsewhere`)],
    ["closing the tab", (page) => page.close({ runBeforeUnload: true })],
  ])("%s delivers a full queue of the longest signals", async (_, leave) => {
    const { host, page } = await open("");
    await page.evaluate(() => {
      for (let i = 0; i < 128; i++) {
        const node = String(i).padStart(128, "x");
        collector.expand(node, { restricted: true });
        collector.click(node);
        collector.dwell(node, 30_000);
      }
      for (let i = 0; i < 32; i++) collector.outcome(String(i).padStart(128, "y"));
    });
    expect(host.tried).toEqual([]);
    await leave(page, host);
    await expect.poll(() => host.signals().length).toBe(288);
  });

  test.each(["visibilitychange", "pagehide"])("an outcome from the page's own %s listener arrives", async (event) => {
    const { host, page } = await open("");
    await page.evaluate((type) => addEventListener(type, () => collector.outcome("finished")), event);
    await page.goto(`${host.url}elsewhere`);
    await expect.poll(host.signals).toEqual([{ kind: "outcome", name: "finished", success: true }]);
  });

  test("a page that comes back from the back-forward cache goes on reporting", async () => {
    const { host, page, exposed } = await open(
      `${box("a")}<script>onpageshow = (e) => e.persisted && (collector.feedback(5), collector.flush())</script>`,
    );
    await expect.poll(exposed).toEqual(["a"]);
    await page.goto(`${host.url}elsewhere`);
    await page.evaluate("setTimeout(() => history.back())");
    await expect.poll(host.signals).toContainEqual({ kind: "feedback", rating: 5 });
  });

  test("a 503 or a 429 is sent again under its batchId, and a 400 is dropped", async () => {
    const { host, page } = await open("");
    host.statuses.push(503, 429, 204, 400);
    await page.evaluate("collector.click('a'), collector.flush()");
    await expect.poll(() => host.batches.length).toBe(1);
    expect(host.tried).toEqual(Array(3).fill(host.batches[0]));
    expect(await page.evaluate("collector.click('b'), collector.flush()")).toBe(true);
    expect(await page.evaluate("drops")).toEqual([expect.stringContaining("answered 400")]);
  });

  test("what gathered offline is sent on reconnecting", async () => {
    const { host, page } = await open("", { clock: true });
    await page.clock.pauseAt(Date.now() + 60_000);
    await page.context().setOffline(true);
    expect(await page.evaluate("collector.click('a'), collector.flush()")).toBe(false);
    await page.context().setOffline(false);
    await expect.poll(() => host.batches.length).toBe(1);
  });
});
