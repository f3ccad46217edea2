import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/stores.ts";
import { exportRow } from "./export-format.ts";
import { writeJsonLines, writeParquet } from "./export-writers.ts";
import { readSteps, readTrajectories, saved } from "./read-log.fixture.ts";

const csv = (content, options?) => readSteps(saved("log.csv", content), options);
const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const jsonl = (content, options?) => readSteps(saved("log.jsonl", content), options);

describe("columns", () => {
  const log = "arm,click,p,user,when,age\nb,1,0.5,u1,2026-01-31 14:05:00,31\n";
  const flags = { action: "arm", reward: "click", propensity: "p", unit: "user", time: "when" };

  test("flags name them, and the others are the context", async () => {
    const at = Date.UTC(2026, 0, 31, 14, 5);
    expect(await csv(log, flags)).toEqual([
      { unit: "u1", at, action: "b", actions: ["b"], reward: 1, propensity: 0.5, context: { age: 31 } },
    ]);
    expect((await csv(log, { ...flags, context: ["user"] }))[0].context).toEqual({ user: "u1" });
  });

  test.each(["action", "reward", "propensity", "unit", "time"])(
    "an unknown --%s lists those that exist",
    async (flag) => {
      await expect(csv(log, { ...flags, [flag]: "nope" })).rejects.toThrow(/no column "nope".*"arm", "click"/);
    },
  );

  test("the reward cannot leak into the context", async () => {
    await expect(csv(log, { ...flags, context: ["click"] })).rejects.toThrow(/both the reward and the context/);
  });

  test("a column's name is only a name", async () => {
    const name = '"] = process.exit(9); //\\ `';
    const [step] = await csv(`action,reward,"${name.replaceAll('"', '""')}"\na,1,7\n`);
    expect(Object.entries(step.context)).toEqual([[name, 7]]);
  });

  test("an empty cell gives no field, and leaves one of the nested context standing", async () => {
    const steps = await csv('action,reward,User Age,plan,context\na,1,,pro,\na,1,3,,"{""plan"":""free""}"\n');
    expect(steps.map(({ context }) => Object.entries(context))).toEqual([
      [["plan", "pro"]],
      [
        ["plan", "free"],
        ["User Age", 3],
      ],
    ]);
    expect(steps.map(({ context }) => context.userAge)).toEqual([undefined, 3]);
  });

  test("two columns of one name are refused", async () => {
    await expect(csv("action,reward,reward\na,1,0\n")).rejects.toThrow(/two columns named "reward"/);
    await expect(csv("action,reward,Reward\na,1,0\n")).rejects.toThrow(/each could be "reward"/);
  });

  test("times read one way or are refused", async () => {
    const at = async (cell) => (await csv(`action,reward,at\na,1,${cell}\n`))[0].at;
    for (const cell of ["2026-01-31T15:00+01:00", "2026-01-31 09:00:00-05", "1769868000", "1769868000000"]) {
      expect(await at(cell)).toBe(Date.UTC(2026, 0, 31, 14));
    }
    for (const cell of ["01/02/2026", "46053.5", "2026-13-01"])
      await expect(at(cell)).rejects.toThrow(/row 2: in column "at"/);
  });

  test("--decision, --until and --missing-reward apply to a file", async () => {
    const mixed = "decision,action,reward,at\nroute,a,,2026-01-01\ntone,x,1,2026-01-01\nroute,b,1,2026-03-01\n";
    const steps = await csv(mixed, { decision: ["route"], until: Date.UTC(2026, 1), missingReward: 0 });
    expect(steps).toMatchObject([{ action: "a", actions: ["a", "b"], reward: 0 }]);
    await expect(csv(mixed, { decision: ["rout"] })).rejects.toThrow(/No row .* has the decision.*"route", "tone"/);
    await expect(csv(mixed, { decision: ["route", "ton"] })).rejects.toThrow(/has the decision "ton"/);
  });

  test("several decisions are not judged as one", async () => {
    const mixed = "decision,action,reward,size\nroute,a,1,3\ntone,x,1,4\n";
    await expect(csv(mixed)).rejects.toThrow(/several decisions: "route", "tone". Choose with --decision/);
    expect(await csv(mixed, { context: ["size"] })).toHaveLength(2);
  });

  test("a decision that begins late in the file has its actions", async () => {
    const late = `decision,action,reward\n${"tone,x,1\n".repeat(40_000)}route,a,1\nroute,b,0\n`;
    expect((await csv(late, { decision: ["route"] }))[0].actions).toEqual(["a", "b"]);
  });
});

describe("actions and their odds", () => {
  test("an action first taken in the last row is open to every row", async () => {
    const steps = await csv(`action,reward,propensity\n${"a,1,0.5\n".repeat(60_000)}b,0,0.5\n`, {
      probabilities: "uniform",
    });
    expect(steps).toHaveLength(60_001);
    expect(steps[0]).toMatchObject({ actions: ["a", "b"], probabilities: [0.5, 0.5] });
  });

  test("numbered actions are in the order of their numbers", async () => {
    expect((await csv("action,reward\n10,1\n2,1\n1,0\n"))[0].actions).toEqual(["1", "2", "10"]);
  });

  test("an action outside --actions is refused by its row", async () => {
    await expect(csv("action,reward\na,1\nc,1\n", { actions: ["a", "b"] })).rejects.toThrow(
      /row 3: the action "c" is not one of/,
    );
  });

  test.each([
    ["action,reward\nb,1\n", { probabilities: "a=3/4,b=0.25" }],
    ["action,reward,p_a,p_b\nb,1,0.75,0.25\n", { probabilities: "p_*" }],
    ['action,reward,odds\nb,1,"[0.75, 0.25]"\n', { probabilities: "odds", actions: ["a", "b"] }],
    ['action,reward,actions,probabilities\nb,1,"[""a"",""b""]","[0.75,0.25]"\n', {}],
  ])("%j states them with %j", async (content, options) => {
    expect(await csv(content, options)).toEqual([
      { actions: ["a", "b"], action: "b", probabilities: [0.75, 0.25], propensity: 0.25, reward: 1 },
    ]);
  });

  test.each([
    ["action,reward\nb,1\n", "a=0.7,b=0.2", /--probabilities must sum to 1/],
    ["action,reward,p_a,p_b\nb,1,0.5,0.5\nb,1,0.5,0.4\n", "p_*", /row 3: probabilities must sum to 1/],
    ["action,reward\na,1\nb,1\n", "a=1,b=0", /row 3: .*no chance/],
    ["action,reward,propensity\na,1,0.5\nb,1,0.4\n", "uniform", /row 3: propensity is 0.4, but/],
    ['action,reward,odds\nb,1,"[0.5,0.5]"\n', "odds", /--actions/],
  ])("%j is refused with %s", async (content, probabilities, message) => {
    await expect(csv(content, { probabilities })).rejects.toThrow(message);
  });

  test("a rounded propensity gives way to the stated one", async () => {
    const [step] = await csv("action,reward,propensity\na,1,0.333\n", {
      actions: ["a", "b", "c"],
      probabilities: "uniform",
    });
    expect(step.propensity).toBe(1 / 3);
  });
});

describe("JSON Lines", () => {
  test("values keep their types, and an object under context gives its fields", async () => {
    const [step] = await jsonl(
      `\ufeff\r\n${lines([{ action: 3, reward: null, zip: "12", context: { tags: ["x"] } }])}`,
    );
    expect(step).toEqual({ action: 3, actions: [3], context: { zip: "12", tags: ["x"] } });
  });

  test("a key that first appears late is not lost", async () => {
    const steps = await jsonl(
      lines([...Array(40_000).fill({ action: "a" }), { action: "a", reward: 1, unit: "u", vip: true }]),
    );
    expect(steps.at(-1)).toMatchObject({ reward: 1, unit: "u", context: { vip: true } });
  });

  test.each([
    ['{"action":"a","rew', /line 2: it is truncated/],
    ["[1]", /line 2: it is not an object/],
    ['{"action":"a","reward":1e999}', /line 2: in column "reward"/],
    ['{"action":12345678901234567890,"reward":1}', /line 2: .*too large/],
    ['{"action":"a","Reward":1}', /"reward","Reward"/],
  ])("the line %s is refused", async (line, message) => {
    await expect(jsonl(`{"action":"a","reward":1}\n${line}`)).rejects.toThrow(message);
  });
});

describe("Parquet", () => {
  const columnData = [
    { name: "action", type: "INT64", data: [1n, 2n, 1n] },
    { name: "reward", type: "DOUBLE", data: [1, null, 0.5] },
    { name: "at", type: "TIMESTAMP", data: [1, 2, 3].map((day) => new Date(Date.UTC(2026, 0, day))) },
    { name: "id", type: "INT64", data: [7n, 8n, 2n ** 60n] },
  ];

  test.each(["UNCOMPRESSED", "SNAPPY", "GZIP"])("%s row groups read in order", async (codec) => {
    const bytes = parquetWriteBuffer({ columnData, codec, rowGroupSize: 2, compressors: { GZIP: gzipSync } });
    expect(await readSteps(saved("log.parquet", new Uint8Array(bytes)))).toMatchObject([
      { action: 1, reward: 1, at: Date.UTC(2026, 0, 1), context: { id: 7 } },
      { action: 2, reward: undefined },
      { action: 1, reward: 0.5, context: { id: "1152921504606846976" } },
    ]);
  });

  test.each([
    [1, 40],
    [5, 1],
    [40_000, 700],
    [40_000, 2 ** 20],
  ])("with %i rows in a group and %i bytes in a page, no row slips", async (rowGroupSize, pageSize) => {
    const records = Array.from({ length: rowGroupSize + 7 }, (_, n) => ({
      action: `a${n % 3}`,
      reward: n,
      note: n % 5 ? `row ${n}` : null,
      tags: [`t${n}`],
    }));
    const column = (name) => ({ name, data: records.map((record) => record[name]) });
    const text = { type: "BYTE_ARRAY", converted_type: "UTF8", repetition_type: "OPTIONAL" };
    const schema = [
      { name: "root", num_children: 4 },
      { name: "action", ...text },
      { name: "reward", type: "INT32", repetition_type: "REQUIRED" },
      { name: "note", ...text },
      { name: "tags", converted_type: "LIST", repetition_type: "OPTIONAL", num_children: 1 },
      { name: "list", repetition_type: "REPEATED", num_children: 1 },
      { name: "element", ...text },
    ];
    const bytes = parquetWriteBuffer({
      columnData: Object.keys(records[0]).map(column),
      schema,
      rowGroupSize,
      pageSize,
    });
    const steps = await readSteps(saved("log.parquet", new Uint8Array(bytes)));
    expect(JSON.stringify(steps)).toBe(JSON.stringify(await jsonl(lines(records))));
  });

  test("leaving columns undecoded loses none that plays a part", async () => {
    const odds = ["p_1", "p_2"].map((name) => ({ name, type: "DOUBLE", data: [0.5, 0.5, 0.5] }));
    const other = { name: "other", type: "INT32", data: [4, 5, 6] };
    const path = saved(
      "log.parquet",
      new Uint8Array(parquetWriteBuffer({ columnData: [other, ...columnData, ...odds] })),
    );
    const flags = { unit: "id", probabilities: "p_*" };
    const steps = await readSteps(path, flags);
    expect(steps[1]).toMatchObject({ unit: "8", propensity: 0.5, context: { other: 5 } });
    expect(await readSteps(path, { ...flags, ignoresContext: true })).toEqual(
      steps.map((step) => ({ ...step, context: {} })),
    );
    expect((await readSteps(path, { context: ["id"] }))[1].context).toEqual({ id: 8 });
  });

  test("a column of times that is also the unit names each unit by its ISO text", async () => {
    const day = new Date("2026-01-31T00:00:00Z");
    const cells = Object.entries({ action: "a", reward: 1, day }).map(([name, cell]) => ({ name, data: [cell] }));
    const path = saved("log.parquet", new Uint8Array(parquetWriteBuffer({ columnData: cells })));
    expect(await readSteps(path, { unit: "day", time: "day" })).toMatchObject([{ unit: day.toJSON(), at: +day }]);
  });

  test("a truncated file is refused", async () => {
    const bytes = new Uint8Array(parquetWriteBuffer({ columnData })).subarray(0, -9);
    await expect(readSteps(saved("log.parquet", bytes))).rejects.toThrow(/truncated, or is not Parquet/);
  });
});

describe("an export", () => {
  const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined });
  const actions = fc.constantFrom(["a", " B", "b", ""], [1, 2], [{ model: "x" }, { model: "y" }], [null, true]);
  const step = fc
    .record({
      actions,
      pick: fc.nat(),
      odds: fc.boolean(),
      name: fc.constantFrom("route", "tone"),
      at: maybe(fc.integer({ min: 0, max: 2e12 })),
      context: maybe(fc.dictionary(fc.constantFrom("k", "reward"), fc.jsonValue({ maxDepth: 2 }))),
      reward: maybe(fc.integer({ min: -9, max: 9 })),
      policy: maybe(fc.constant({ id: "p", version: "1" })),
    })
    .map(({ pick, odds, ...rest }) => ({
      ...rest,
      decisionId: `${rest.name}#2`,
      action: rest.actions[pick % rest.actions.length],
      propensity: 1 / rest.actions.length,
      probabilities: odds ? rest.actions.map(() => 1 / rest.actions.length) : undefined,
    }));
  const log = fc
    .array(
      fc.record({ unit: maybe(fc.constantFrom("u", " u")), steps: fc.array(step, { minLength: 1, maxLength: 3 }) }),
      { minLength: 1 },
    )
    .map((all) => JSON.parse(JSON.stringify(all.map((trajectory, i) => ({ executionId: `e${i}`, ...trajectory })))));

  async function* rowsOf(trajectories) {
    for (const trajectory of trajectories) yield trajectory.steps.map((step) => exportRow(trajectory, step));
  }

  test.each([
    ["jsonl", writeJsonLines],
    ["parquet", writeParquet],
  ])("as %s reads back as the trajectories that were written", async (extension, write) => {
    const path = join(scratchFolder(), `log.${extension}`);
    await fc.assert(
      fc.asyncProperty(log, async (trajectories) => {
        await write(path, rowsOf(trajectories));
        expect(await readTrajectories(path, { mixesDecisions: true })).toEqual(trajectories);
      }),
      { seed: 3, numRuns: 60 },
    );
  });

  test("in a newer format is refused", async () => {
    const path = join(scratchFolder(), "log.jsonl");
    await writeJsonLines(path, rowsOf(fc.sample(log, { seed: 1, numRuns: 1 })[0]));
    const newer = readFileSync(path, "utf8").replaceAll('"loomFormat":1', '"loomFormat":2');
    await expect(jsonl(newer)).rejects.toThrow(/line 1: it is in export format 2.*Upgrade/);
  });
});
