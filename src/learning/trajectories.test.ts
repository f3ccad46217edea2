import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { evaluatePolicy, trajectories } from "./index.ts";
import { always, collect, decided, eventsOf, scored, started } from "./logs.fixture.ts";

const read = (executions, options) => collect(trajectories(eventsOf(executions), options));
const rewards = async (executions, options) =>
  (await read(executions, options)).map(({ steps }) => steps.map((step) => step.reward));
const forked = { type: "execution.forked", from: "x", seed: "s" };

describe("credit", () => {
  test("an own outcome wins, and the terminal reward is discounted back from the last decision", async () => {
    const x = [decided("d"), decided("d#2"), decided("d#3"), scored("d#2", 0), scored(undefined, 1)];
    expect(await rewards({ x }, { discount: 0.5 })).toEqual([[0.25, 0, 1]]);
  });

  test("decisions that were not chosen still count in the discount", async () => {
    const x = [decided("d"), decided("other"), scored(undefined, 1)];
    expect(await rewards({ x }, { decision: "d", discount: 0.5 })).toEqual([[0.5]]);
  });

  test("finishing is no reward, unless terminalReward or missingReward says so", async () => {
    const log = { x: [decided("d"), { type: "execution.completed", result: 0.7 }], y: [decided("d")] };
    const terminalReward = (ending) => ending.result;
    expect(await rewards(log)).toEqual([[undefined], [undefined]]);
    expect(await rewards(log, { terminalReward, missingReward: 0 })).toEqual([[0.7], [0]]);
    expect(await rewards({ x: [...log.x, scored(undefined, 0.1)] }, { terminalReward })).toEqual([[0.1]]);
  });

  test("a failure that is being retried is no ending", async () => {
    const x = [decided("d"), { type: "execution.failed" }];
    expect(await rewards({ x, y: [...x, { type: "execution.retried" }] }, { terminalReward: () => 0 })).toEqual([
      [0],
      [undefined],
    ]);
  });

  test("the latest outcome of a key counts, and chosen keys weigh equally", async () => {
    const x = [
      decided("d"),
      scored("d", 0),
      scored("d", 0.2, { key: "fast" }),
      scored("d", 1),
      scored("d", 9, { key: "cost" }),
    ];
    expect(await rewards({ x }, { outcome: ["csat", "fast"] })).toEqual([[0.6]]);
  });

  test("an outcome that the predicate refuses cannot supersede one that it accepts", async () => {
    const x = [decided("d"), scored("d", 0.3), scored("d", 1, { by: "flow" })];
    expect(await rewards({ x }, { outcome: ({ by }) => by === "host" })).toEqual([[0.3]]);
  });

  test("until leaves out young decisions", async () => {
    const log = { x: [decided("d", { at: 10 })], y: [decided("d", { at: 11 })] };
    expect(await rewards(log, { until: new Date(10), missingReward: 0 })).toEqual([[0]]);
  });

  test("a decision made again after a retry counts once, without the outcome of the one it replaced", async () => {
    const [{ steps }] = await read({ x: [decided("d"), scored("d", 0), decided("d", { choice: "b" })] });
    expect(steps).toMatchObject([{ action: "b", reward: undefined }]);
  });

  test("an overridden choice has no propensity", async () => {
    const [{ steps }] = await read({ x: [decided("d", { overridden: true })] });
    expect(steps).toMatchObject([{ action: "a", propensity: undefined, policy: undefined }]);
  });

  test("each unit of an execution gets a trajectory, and each of many decisions its own outcome", async () => {
    const ids = Array.from({ length: 12 }, (_, i) => `d#${i}`);
    const x = [...ids.map((id, i) => decided(id, { unit: `u${i % 2}` })), ...ids.map((id, i) => scored(id, i))];
    expect((await read({ x })).map(({ unit }) => unit)).toEqual(["u0", "u1"]);
    expect(await rewards({ x })).toEqual([
      [0, 2, 4, 6, 8, 10],
      [1, 3, 5, 7, 9, 11],
    ]);
  });
});

describe("execution trees", () => {
  test("the root's reward reaches grandchildren, in the order of the decisions", async () => {
    const log = {
      root: [decided("d"), started("child"), decided("d#2"), scored(undefined, 1)],
      stranger: [decided("d")],
      child: [started("grandchild"), started("silent")],
      grandchild: [decided("d")],
    };
    expect(await rewards(log, { discount: 0.5 })).toEqual([[undefined], [0.25, 0.5, 1]]);
  });

  test("a child's own terminal reward is nearer than its parent's", async () => {
    const log = {
      root: [decided("d"), started("child"), scored(undefined, 1)],
      child: [decided("d"), scored(undefined, 0.2)],
    };
    expect(await rewards(log)).toEqual([[1, 0.2]]);
  });

  test("a child that a retry replaced shares no reward with its parent", async () => {
    const root = [started("first", "call"), started("second", "call"), scored(undefined, 1)];
    expect(await rewards({ root, first: [decided("d")], second: [decided("d")] })).toEqual([[undefined], [1]]);
  });

  test("a fork and its children are left out, and the child that it copied is not", async () => {
    const log = {
      x: [started("copied"), scored(undefined, 1)],
      fork: [started("copied"), forked, decided("d"), started("own"), scored(undefined, 0)],
      copied: [decided("d")],
      own: [decided("d"), scored("d", 0)],
    };
    expect(await rewards(log)).toEqual([[1]]);
  });

  test("trees whose children decide nothing are not held until the log ends", async () => {
    const count = 20_000;
    let position = 0;
    const source = {
      async *pages(types) {
        for (position = 0; position < count; position += 100) {
          const executions = Array.from({ length: 100 }, (_, i) => position + i).flatMap((n) => [
            [`root ${n}`, [{ type: "execution.started" }, decided("d"), started(`child ${n}`)]],
            [`child ${n}`, [{ type: "execution.started" }]],
          ]);
          yield eventsOf(Object.fromEntries(executions)).filter((event) => types.includes(event.type));
        }
      },
    };
    const ids = [];
    let beforeTheEnd = 0;
    for await (const { executionId } of trajectories(source)) {
      ids.push(executionId);
      if (position < count) beforeTheEnd++;
    }
    expect([ids.length, new Set(ids).size]).toEqual([count, count]);
    expect(beforeTheEnd).toBeGreaterThan(count - 6000);
  });

  test("every decision of any forest comes out once, with its root's reward", async () => {
    const forest = fc.array(fc.record({ parent: fc.option(fc.nat()), decides: fc.boolean() }), { maxLength: 30 });
    const property = fc.asyncProperty(forest, async (nodes) => {
      const log = {};
      const roots = [];
      nodes.forEach(({ parent, decides }, n) => {
        const isRoot = parent === null || n === 0;
        roots[n] = isRoot ? n : roots[parent % n];
        log[`e${n}`] = [
          ...(decides ? [decided("d", { context: { n } })] : []),
          ...(isRoot ? [scored(undefined, n)] : []),
        ];
        if (!isRoot) log[`e${parent % n}`].push(started(`e${n}`));
      });
      const found = (await read(log)).flatMap(({ steps }) => steps.map((step) => [step.context.n, step.reward]));
      expect(found.sort(([a], [b]) => a - b)).toEqual(
        nodes.flatMap(({ decides }, n) => (decides ? [[n, roots[n]]] : [])),
      );
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe("bad input", () => {
  test("several names or keys with none chosen is an error that lists them", async () => {
    const log = {
      x: [decided("route"), scored("route", 1), scored("route", 1, { key: "paid" })],
      y: [decided("tone"), scored("tone", 1, { key: "liked" })],
      z: [decided("length")],
    };
    await expect(read(log)).rejects.toThrow('several decision names: "length", "route", "tone"');
    await expect(read(log, { decision: "route" })).rejects.toThrow('several outcome keys: "csat", "paid".');
    expect(await rewards(log, { decision: "tone" })).toEqual([[1]]);
  });

  test("a name that matches nothing is pointed out in the report", async () => {
    const source = trajectories(eventsOf({ x: [decided("d"), scored("d", 1)] }), { outcome: "cast" });
    const { warnings } = await evaluatePolicy(source, always("a"));
    expect(warnings[0]).toBe('Found no outcome "cast". The outcome keys found are "csat".');
  });

  test("a misspelt name is refused if strict, and always where missingReward would hide it", async () => {
    const read = (options) => collect(trajectories(eventsOf({ x: [decided("d"), scored("d", 1)] }), options));
    await expect(read({ outcome: "cast", missingReward: 0 })).rejects.toThrow(/no outcome "cast".*"csat"/);
    await expect(read({ decision: "e", strict: true })).rejects.toThrow(/no decision "e".*"d"/);
    expect(await read({ outcome: ["csat", "later"], strict: true })).toHaveLength(1);
  });

  test("interleaved executions are joined in an array, and refused in a stream", async () => {
    const [decision, outcome, other] = eventsOf({ x: [decided("d"), scored("d", 1)], y: [decided("d")] });
    const events = [decision, other, outcome];
    expect((await collect(trajectories(events)))[0].steps[0].reward).toBe(1);
    await expect(collect(trajectories(events.values()))).rejects.toThrow('execution "x" are not together');
  });

  test.each([
    { discount: 2 },
    { missingReward: Number.NaN },
    { until: "today" },
    { decision: [] },
    { terminalReward: 1 },
    { outcomes: "csat" },
  ])("%o is refused by name", (options) => expect(() => trajectories([], options)).toThrow(Object.keys(options)[0]));

  test("a terminal reward that is not finite, and what is no event, are refused", async () => {
    const x = [decided("d"), { type: "execution.completed" }];
    await expect(read({ x }, { terminalReward: () => Number.NaN })).rejects.toThrow('execution "x" NaN');
    await expect(collect(trajectories([{ steps: [] }]))).rejects.toThrow("Expected an event");
    await expect(collect(trajectories({}))).rejects.toThrow("Expected an array or a stream of events");
  });
});
