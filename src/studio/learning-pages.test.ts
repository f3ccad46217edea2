import { describe, expect, test } from "vitest";
import { defineFlow } from "../index.ts";
import { readPolicyFile } from "../policies/index.ts";
import { pages, press, region, slowPolicy, studios, textOf } from "./studio.fixture.ts";
import { runExperiment, serveTickets, support } from "./traffic.fixture.ts";

const launch = studios();
const open = pages();

describe("Decisions", () => {
  test("shows traffic, reward and coverage by action, and rescores on request", async () => {
    const { app, studio } = await launch({ flows: [support] });
    await serveTickets(app, 300);
    const rewarded = [];
    for await (const outcome of app.events({ types: ["outcome.recorded"] })) rewarded.push(outcome.score);
    const total = rewarded.reduce((sum, score) => sum + score);
    const page = await open(studio, "/decisions");
    const stats = page.locator(".stats");
    await textOf(stats).toContain(`Steps\n300\nMean reward\n${(total / rewarded.length).toFixed(3)}`);
    await textOf(stats).toContain(`Reward coverage\n${(rewarded.length / 3).toFixed(1)}%`);
    await expect.poll(() => page.locator(".chart > svg").count()).toBe(3);
    await textOf(region(page, "Actions")).toMatch(/(?=.*small)(?=.*large)(?=.*coder)/s);

    await page.getByLabel("Silence scores").fill("0");
    await page.keyboard.press("Enter");
    await textOf(stats).toContain(`Mean reward\n${(total / 300).toFixed(3)}\nReward coverage\n100.0%`);
    await serveTickets(app, 5, 300);
    await page.keyboard.press("Escape");
    await page.keyboard.press("r");
    await textOf(stats).toContain("Steps\n305");
  });

  test("names the checks that fail, and lets one of several outcomes be chosen", async () => {
    const greedy = defineFlow("greedy", async (ctx) => {
      await ctx.decide("tone", () => "warm", {
        alternatives: ["warm", "curt"],
        policy: { id: "g", version: "1", propensity: 1 },
      });
      await ctx.outcome({ decisionId: "tone", key: "clicked", score: 1 });
      await ctx.outcome({ decisionId: "tone", key: "bought", score: 0.25 });
    });
    const { app, studio } = await launch({ flows: [greedy] });
    await app.run(greedy);
    const page = await open(studio, "/decisions");
    await textOf(page.locator(".notice")).toMatch(/never explored.*no reward to learn from.*the Outcome field/s);
    await page.getByLabel("Outcome").selectOption("bought");
    await textOf(page.locator(".stats")).toMatch(/Mean reward\n0.250.*1 failing/s);
  });
});

describe("Evaluate", () => {
  test("trains, explains, promotes and rolls back", async () => {
    const { app, studio } = await launch({ flows: [support] });
    await serveTickets(app, 3000);
    const page = await open(studio, "/evaluate");
    await page.getByLabel("Always small").check();
    await page.keyboard.press("e");
    await textOf(region(page, "LinUCB")).toContain("Passes the gate");
    await textOf(region(page, "Always small")).toMatch(/Do not promote.*Try another candidate/s);
    await expect.poll(() => page.locator(".chart [aria-label=area] path").count()).toBe(2);
    expect(await page.getByRole("button", { name: "Promote" }).count()).toBe(1);

    const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Save policy file")]);
    expect((await readPolicyFile(await saved.path())).id).toBe("route-linucb");

    const colleague = await open(studio, page.url().slice(studio.origin.length));
    await textOf(region(colleague, "Always small")).toBe(await region(page, "Always small").innerText());

    await press(page, "Promote");
    await press(page.getByRole("dialog"), "Promote");
    const history = region(page, "Pin history of route");
    await textOf(history).toMatch(/route-linucb.*over the log.*tester/s);
    await textOf(region(page, "LinUCB")).toContain("Serving now");
    expect((await app.pins("route"))[0].manifest.policy.id).toBe("route-linucb");

    await press(history, "Roll back");
    await press(page.getByRole("dialog"), "Roll back");
    await textOf(history).toMatch(/fallback.*Rolled back/s);
    expect((await app.pins("route")).at(-1).manifest).toBeUndefined();
  });

  test("shows progress and the interval so far, survives a visit elsewhere, and cancels with no verdict", async () => {
    const { app, studio } = await launch({ flows: [support], policies: [slowPolicy()] });
    await serveTickets(app, 12_000);
    const page = await open(studio, "/evaluate");
    await press(page, "Evaluate");
    await expect.poll(() => page.getByRole("progressbar").evaluate((bar) => bar.value)).toBeGreaterThan(0);
    await textOf(region(page, "Lift on route")).toContain("so far");
    await page.keyboard.press("3");
    await textOf(page.locator("main")).toContain("No experiments yet");
    await page.keyboard.press("2");
    await press(page.locator(".job", { hasText: "Evaluating" }), "Cancel");
    await textOf(page.locator("main")).toContain("Cancelled before the end");
    expect(await page.locator(".verdict").count()).toBe(0);
  });
});

test("Experiments gives each variant's row, and the winner or why there is none", async () => {
  const { app, studio } = await launch();
  await runExperiment(app, "checkout", { short: 0.4, long: 0.4 }, 40);
  await runExperiment(app, "layout", { flat: 0.2, tabs: 0.8 }, 1000);
  const page = await open(studio, "/experiments");
  await textOf(page.locator(".notice")).toContain("tabs wins");
  await textOf(region(page, "Variants")).toMatch(/tabs.*Winner.*flat.*Worse/s);
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await textOf(page.locator(".notice")).toMatch(/No winner yet.*Log 960 more/s);
});
