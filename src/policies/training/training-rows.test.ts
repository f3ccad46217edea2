import { describe, expect, test } from "vitest";
import { evaluatePolicy, seededRandom } from "../../learning/index.ts";
import { loadPolicy, trainPolicy } from "../index.ts";
import { changed, simulatedLog } from "../logs.fixture.ts";

const topic = (random, kinds = 3) => `t${Math.floor(random() * kinds)}`;
const CONTEXTS = {
  distinct: (random) => ({ topic: topic(random), x: random() }),
  "often repeated": (random) => ({ topic: topic(random, 40), city: topic(random, 40) }),
  "always repeated": (random) => ({ topic: topic(random) }),
  numbered: (random, n) => ({ row: n, topic: topic(random) }),
  empty: () => ({}),
};

function shuffled(log) {
  const random = seededRandom(5);
  return log
    .map((row) => [random(), row])
    .sort(([a], [b]) => a - b)
    .map(([, row]) => row);
}

describe.each(Object.entries(CONTEXTS))("a log with no times and %s contexts", async (kind, context) => {
  const logOf = (seed, rows = 4000) => simulatedLog({ seed, rows, context, chance: () => 0.4 });
  const log = logOf(1);
  const policy = loadPolicy(JSON.parse(JSON.stringify((await trainPolicy(log, { id: "t" })).policy)));
  const scored = async (rows) => (await evaluatePolicy(rows, policy)).evaluated;

  test("is scored on its later half, each time", async () => {
    expect([await scored(log), await scored(log), await scored(log.slice(0, 900))]).toEqual([2000, 2000, 0]);
  });

  test("may be appended to", async () => {
    expect(await scored([...log, ...logOf(2, 500)])).toBe(2500);
  });

  test("may be saved again with other spellings, more columns and later rewards", async () => {
    const respell = ([key, value]) => [
      key.toUpperCase(),
      typeof value === "number" ? Number(value.toPrecision(10)) : value,
    ];
    const saved = changed(log, ({ context, reward }, n) => ({
      context: { note: `n${n}`, ...Object.fromEntries(Object.entries(context).map(respell).reverse()) },
      reward: n % 7 === 0 ? 1 : reward,
    }));
    expect(await scored(saved)).toBe(2000);
  });

  test("is not mistaken for another log", async () => {
    for (let seed = 2; seed < 10; seed++) {
      const rows = seed % 2 === 0 ? 4000 : 9000;
      // A few of its rows match by chance.
      expect(await scored(logOf(seed, rows))).toBeGreaterThanOrEqual(rows - 8);
    }
  });

  test.each([
    ["shuffled", shuffled(log), 2000],
    ["reversed", log.toReversed(), 2000],
    ["cut at the front", log.slice(333), 2000],
    ["put after new rows", [...logOf(3, 250), ...log], 2250],
    ["short of a row", log.toSpliced(700, 1), 2000],
    ["joined to itself", [...log, ...log], 4000],
  ])("when %s, is never scored on its training rows", async (_, rows, fresh) => {
    if (kind === "distinct") expect(fresh - (await scored(rows))).toBeOneOf([0, 1, 2]);
    else await expect(scored(rows)).rejects.toThrow(/holds rows that trained policy "t"/);
  });

  if (kind !== "empty")
    test("is refused once its contexts are rewritten", async () => {
      await expect(scored(changed(log, () => ({ context: { other: 1 } })))).rejects.toThrow(/same context columns/);
    });

  if (kind === "distinct")
    test("may have a cell corrected", async () => {
      expect(await scored(changed(log, (_, n) => (n === 700 ? { context: { x: 0 } } : {})))).toBe(2000);
    });

  if (kind === "often repeated")
    test("is refused when sampled at random", async () => {
      await expect(scored(shuffled(log).slice(0, 2500))).rejects.toThrow(/holds rows that trained/);
    });
});
