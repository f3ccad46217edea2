import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { freshStore, STORE_KINDS, scratchFolder } from "../../../test/support/stores.ts";
import { createLoom, defineFlow } from "../../index.ts";
import { decideWithPolicy, seededRandom } from "../../learning/index.ts";
import { uniform } from "../../policies/index.ts";
import { runLoom } from "../loom.fixture.ts";

const BEST = { billing: "small", outage: "large" };

async function storeWithTraffic(kind, count) {
  const store = await freshStore(kind);
  const random = seededRandom(11);
  const support = defineFlow("support", async (ctx, n: number) => {
    const topic = n % 2 ? "billing" : "outage";
    const model = await decideWithPolicy(ctx, "route", uniform(), { topic }, ["small", "large"], {
      random,
      unit: `u${n % 900}`,
    });
    if (n % 50 === 0) await decideWithPolicy(ctx, "tone", uniform(), {}, [1, 2], { random });
    if (n % 10 !== 0) await ctx.outcome({ decisionId: "route", key: "solved", success: model === BEST[topic] });
  });
  const loom = await createLoom({ store, flows: [support] });
  for (let from = 0; from < count; from += 200)
    await Promise.all(Array.from({ length: 200 }, (_, i) => loom.run(support, from + i)));
  await loom.close();
  return store;
}

function learnIn(folder) {
  return async (line: string) => {
    const { code, stdout, stderr } = await runLoom(["learn", ...line.split(" ")], folder);
    return { code, stdout, stderr, json: line.includes("--json") && stdout ? JSON.parse(stdout) : undefined };
  };
}

test.each(STORE_KINDS)("on %s, a trained policy is promoted, listed and rolled back", async (kind) => {
  const store = `--store ${await storeWithTraffic(kind, 3000)}`;
  const learn = learnIn(scratchFolder());

  const [trained, refused] = await Promise.all([
    learn(`train ${store} --decision route --out policy.json --json`),
    learn(`promote ${store} --decision route --policy always:small`),
  ]);
  expect(refused).toMatchObject({ code: 1, stdout: expect.stringContaining("Nothing was pinned.") });

  const { code, json } = await learn(`promote ${store} --decision route --policy policy.json --by release-bot --json`);
  expect(code).toBe(0);
  expect(json.pin).toMatchObject({ name: "route", revision: 1, by: "release-bot" });
  expect(json.report.skipped.inTraining).toBeGreaterThanOrEqual(trained.json.trained);

  expect((await learn(`rollback route ${store}`)).stdout).toContain("It now serves the fallback.");
  const [, pinned, rolledBack] = (await learn(`pins ${store}`)).stdout.split("\n");
  expect(pinned).toMatch(
    new RegExp(`^route +1 pin +policy ${trained.json.policy.version} .*release-bot .*\\+0\\.\\d+ to`),
  );
  expect(rolledBack).toMatch(/2 rollback \(now\) +the fallback/);
});

test("an export gives the store's report in either format, and reading leaves the store as it was", async () => {
  const path = await storeWithTraffic("sqlite", 400);
  const state = () => [readdirSync(dirname(path)), readFileSync(path).toString("base64")];
  const before = state();
  const learn = learnIn(scratchFolder());
  const source = `--store ${path} --decision route`;
  const expected = (await learn(`eval ${source} --policy always:large --json`)).json;
  expect(expected.report.evaluated).toBe(360);
  for (const file of ["log.jsonl", "log.parquet"]) {
    expect((await learn(`export ${source} --out ${file}`)).stdout).toContain("Wrote 400 steps");
    expect((await learn(`eval --log ${file} --policy always:large --json`)).json).toEqual(expected);
  }
  expect((await learn(`export ${source} --out log.jsonl`)).stderr).toContain("--force");
  expect((await learn(`report --store ${path}`)).stdout).toMatch(
    /route: 400 steps, 360 with a reward[\s\S]*tone: 8 steps/,
  );
  expect((await learn(`eval --store ${path} --policy uniform`)).stderr).toContain(
    '"route", "tone". Choose with --decision.',
  );
  expect(state()).toEqual(before);
});

test("a policy trained on a file is scored only on the rows that it held out", async () => {
  const folder = scratchFolder();
  const random = seededRandom(2);
  const rows = Array.from(
    { length: 400 },
    (_, n) => `${random() < 0.5 ? "a" : "b"},${Number(random() < 0.5)},0.5,${n % 7}\n`,
  );
  writeFileSync(join(folder, "log.csv"), `action,reward,propensity,day\n${rows.join("")}`);
  const learn = learnIn(folder);
  await learn("train --log log.csv --algorithm thompson --hold-out 0.25 --out policy.json");
  const { report } = (await learn("eval --log log.csv --policy policy.json --json")).json;
  expect(report).toMatchObject({ evaluated: 100, skipped: { inTraining: 300 } });
});

test("no command creates a store, and a failed export leaves nothing", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "bad.csv"), "action,reward\na,1\nb,oops\n");
  const learn = learnIn(folder);
  const results = await Promise.all(
    [
      "report --store typo.db",
      "rollback route --store typo.db",
      "report --store bad.csv",
      "export --log bad.csv --out out.parquet",
    ].map(learn),
  );
  expect(results.map(({ code }) => code)).toEqual([2, 2, 2, 2]);
  expect(results.map(({ stderr }) => /typo\.db|bad\.csv/.exec(stderr)?.[0])).toEqual([
    "typo.db",
    "typo.db",
    "bad.csv",
    "bad.csv",
  ]);
  expect(readdirSync(folder)).toEqual(["bad.csv"]);
});

test("a mistyped --decision or --outcome is bad input, and the real names are listed", async () => {
  const store = `--store ${await storeWithTraffic("sqlite", 200)}`;
  const learn = learnIn(scratchFolder());
  const cases = {
    "eval --policy uniform --decision rout": /"rout".*"route", "tone".*--decision/,
    "report --decision route --outcome solvd": /"solvd".*"solved".*--outcome/,
    "export --out log.jsonl --decision rout": /"route", "tone"/,
  };
  expect(await Promise.all(Object.keys(cases).map((line) => learn(`${line} ${store}`)))).toMatchObject(
    Object.values(cases).map((message) => ({ code: 2, stdout: "", stderr: expect.stringMatching(message) })),
  );
});

test("with nothing pinned, --baseline is what a promotion must beat", async () => {
  const store = `--store ${await storeWithTraffic("sqlite", 200)}`;
  const line = `promote ${store} --decision route --policy always:small --baseline always:large --json`;
  expect((await learnIn(scratchFolder())(line)).json.report.baseline.id).toBe("always:large");
});

test("a file's column that was filled in after the choice does not get a useless policy promoted", async () => {
  const folder = scratchFolder();
  const random = seededRandom(1);
  const rows = Array.from({ length: 20_000 }, () => {
    const [action, reward] = [Math.floor(random() * 4), Number(random() < 0.01)];
    return `${action},${reward},0.25,${reward ? `sku-${action}` : ""}\n`;
  });
  writeFileSync(join(folder, "log.csv"), `action,reward,propensity,bought\n${rows.join("")}`);
  const learn = learnIn(folder);
  const [screened, named] = await Promise.all([
    learn("train --log log.csv --out policy.json"),
    learn("train --log log.csv --out named.json --context bought --json"),
  ]);
  expect(screened.stdout).toMatch(/giving away the action or the reward: bought/);
  expect(named.json.hindsightFields).toEqual([]);
  expect((await learn("eval --log log.csv --policy policy.json --check")).code).toBe(1);
});

function cyclic(n: number) {
  const action: Record<string, unknown> = { n };
  return Object.assign(action, { self: action });
}

test.each([
  ["bigints", [1n, 2n ** 70n + 1n], "1180591620717411303425"],
  ["objects that hold bigints", [{ id: 1n }, { id: 2n }], '{"id":"2"}'],
  ["maps", [new Map([["n", 1]]), new Map([["n", 2]])], '[["n",2]]'],
  ["cyclic", [cyclic(1), cyclic(2)], '{"n":2,"self":"[cycle to depth 0]"}'],
])("actions that are %s are reported, evaluated and exported", async (_, alternatives, label) => {
  const store = await freshStore("sqlite");
  const flow = defineFlow("odd", async (ctx, n: number) => {
    const policy = { id: "coin", version: "1", propensity: 0.5 };
    await ctx.decide("d", () => alternatives[n % 2], { alternatives, context: {}, policy });
    await ctx.outcome({ decisionId: "d", key: "won", success: n % 2 === 1 });
  });
  const loom = await createLoom({ store, flows: [flow] });
  for (let n = 0; n < 6; n++) await loom.run(flow, n);
  await loom.close();

  const learn = learnIn(scratchFolder());
  const [table, summary, judged] = await Promise.all([
    learn(`report --store ${store}`),
    learn(`report --store ${store} --json`),
    learn(`eval --store ${store} --policy uniform --json`),
  ]);
  expect(table.stdout).toContain(label);
  expect(judged.json.report.evaluated).toBe(6);
  const { actions } = summary.json.decisions[0];
  expect(actions.map(({ meanReward }) => meanReward).sort()).toEqual([0, 1]);
  for (const out of ["log.jsonl", "log.parquet"]) {
    await learn(`export --store ${store} --out ${out}`);
    expect((await learn(`report --log ${out} --json`)).json.decisions[0].actions).toEqual(actions);
  }
});
