import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { launchChromium } from "../../test/support/chromium.ts";
import { openPage } from "./page.fixture.ts";

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
}, 300_000);
afterAll(() => browser.close());

async function draw(root, { v = 1, ...options } = {}) {
  const { page } = await openPage(browser, "<main></main>");
  await page.evaluate(
    ([surface, options]) => {
      document.head.append(Object.assign(document.createElement("style"), { textContent: loom.SURFACE_CSS }));
      document.querySelector("main").append(loom.renderSurface(surface, options));
    },
    [{ v, view: { experienceId: "home", versionHash: "1" }, root }, options],
  );
  return page;
}

const text = (id) => ({ role: "text", id, title: id, text: `About ${id}` });
const everyRole = (word) => [
  { role: "metric", id: "m", title: word, data: { value: 1234.567, unit: word, note: word } },
  { role: "trend", id: "t", title: word, data: { unit: word, points: [{ label: word, value: 0.0004 }] } },
  { role: "table", id: "b", title: word, data: { columns: [word, "n"], rows: [[word, 0]] } },
  { role: "text", id: "x", title: word, text: word },
];

test("each role has a meaning that assistive technology can read", async () => {
  const children = [...everyRole("W"), { role: "placeholder", id: "r-1" }];
  const page = await draw({ role: "flat", id: "page", title: "Health", children });
  await page.click("summary");
  expect(await page.locator("main").ariaSnapshot()).toMatchInlineSnapshot(`
    "- main:
      - heading "Health" [level=2]
      - heading "W" [level=3]
      - paragraph: 1,234.57 W
      - paragraph: W
      - heading "W" [level=3]
      - group:
        - text: Values
        - group "W":
          - table "W":
            - rowgroup:
              - row "W W":
                - columnheader "W"
                - columnheader "W"
            - rowgroup:
              - row "W 0.0004":
                - cell "W"
                - cell "0.0004"
      - heading "W" [level=3]
      - group "W":
        - table "W":
          - rowgroup:
            - row "W n":
              - columnheader "W"
              - columnheader "n"
          - rowgroup:
            - row "W 0":
              - cell "W"
              - cell "0"
      - heading "W" [level=3]
      - paragraph: W
      - paragraph: Not available to you"
  `);
  const marks = await page.$$eval("[data-loom-node]", (all) => all.map(({ dataset }) => ({ ...dataset })));
  expect(marks).toEqual([...[..."mtbx"].map((loomNode) => ({ loomNode })), { loomNode: "r-1", loomRestricted: "" }]);
});

test("markup in any text stays text", async () => {
  const word = `"><img src=x onerror="document.title='ran'"><script>document.title='ran'</script>`;
  const page = await draw({ role: "tabs", id: "page", title: word, children: everyRole(word) });
  expect(await page.locator("main img, main script").count()).toBe(0);
  expect(await page.getByRole("tab").allTextContents()).toEqual([word, word, word, word]);
  expect(await page.textContent(".loom-text p")).toBe(word);
  expect(await page.title()).toBe("");
});

test("tabs are one tab stop, and answer to arrows, Home, End and the mouse", async () => {
  const page = await draw({ role: "tabs", id: "page", title: "Page", children: ["a", "b", "c"].map(text) });
  const state = async () => [
    await page.textContent(":focus"),
    await page.getByRole("tab", { selected: true }).textContent(),
    await page.getByRole("tabpanel").locator("p").textContent(),
  ];
  for (const step of ["Tab a", "ArrowRight b", "End c", "ArrowRight a", "ArrowLeft c", "Home a", "Control+End a"]) {
    const [key, tab] = step.split(" ");
    await page.keyboard.press(key);
    expect(await state()).toEqual([tab, tab, `About ${tab}`]);
  }
  await page.getByRole("tab", { name: "b" }).click();
  await page.keyboard.press("Tab");
  expect(await page.getByRole("tabpanel", { name: "b" }).evaluate((panel) => panel.matches(":focus"))).toBe(true);
});

test("a restricted tab has no title of its own, and the renderer's words and numbers can be translated", async () => {
  const root = { role: "tabs", id: "p", title: "P", children: [everyRole("W")[0], { role: "placeholder", id: "r-1" }] };
  const page = await draw(root, { locale: "de", headingLevel: 1, labels: { restricted: "Gesperrt" } });
  expect(await page.getByRole("tab").allTextContents()).toEqual(["W", "Gesperrt"]);
  expect(await page.textContent(".loom-value")).toBe("1.234,57 W");
  expect(await page.textContent("h1")).toBe("P");
});

test("empty, level and very long data draw without spilling out of the page", async () => {
  const trend = (id, values) => ({
    role: "trend",
    id,
    title: "T".repeat(200),
    data: { points: values.map((value) => ({ label: "x", value })) },
  });
  const wide = { role: "table", id: "w", title: "W", data: { columns: Array(100).fill("column"), rows: [] } };
  const children = [trend("a", []), trend("b", [5, 5]), trend("c", [...Array(10_000).keys()]), wide];
  const page = await draw({ role: "flat", id: "page", title: "Page", children });
  const lines = await page.$$eval("polyline", (all) => all.map(({ points }) => points.length));
  expect(lines).toEqual([0, 2, 10_000]);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(800);
});

test("a surface of a newer format is refused in words", async () => {
  const page = await draw(text("a"), { v: 2 });
  expect(await page.getByRole("alert").textContent()).toContain("out of date");
});
