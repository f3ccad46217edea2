import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { validateSignalBatch } from "../signals/validate.ts";
import { SignalCollector } from "./index.ts";

const view = { experienceId: "home-17", versionHash: "9f2c" };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function setUp(options = {}) {
  const host = { up: true, tried: [], received: [], drops: [] };
  const send = async (batch) => {
    host.tried.push(structuredClone(batch));
    if (!host.up) throw new Error("503");
    host.received.push(structuredClone(batch));
  };
  const collector = new SignalCollector({ view, send, onDrop: (reason) => host.drops.push(reason), ...options });
  return { collector, host, signals: () => host.received.flatMap((batch) => batch.signals) };
}

test("gathers signals into one batch of the wire's shape", async () => {
  const { collector, host } = setUp();
  collector.exposure("p99");
  collector.exposure("p99");
  collector.exposure("r-81ab", { restricted: true });
  collector.click("p99");
  collector.click("p99");
  collector.dwell("p99", 3_000);
  collector.dwell("p99", 2_000);
  expect(await collector.close()).toBe(true);
  expect(host.received).toEqual([
    {
      v: 1,
      batchId: expect.stringMatching(/^\w+-1$/),
      view,
      signals: [
        { kind: "exposure", node: "p99" },
        { kind: "engagement", node: "p99", action: "click", count: 2 },
        { kind: "engagement", node: "p99", action: "dwell", bucket: 2 },
        { kind: "exposure", node: "r-81ab", restricted: true },
      ],
    },
  ]);
});

test("sends after flushMs, and a rating or an outcome sooner", async () => {
  const { collector, host } = setUp();
  collector.exposure("a");
  await vi.advanceTimersByTimeAsync(4_999);
  expect(host.received).toHaveLength(0);
  await vi.advanceTimersByTimeAsync(1);
  expect(host.received).toHaveLength(1);
  collector.exposure("b");
  collector.outcome("task-approved");
  await vi.advanceTimersByTimeAsync(300);
  expect(host.received[1].signals).toContainEqual({ kind: "outcome", name: "task-approved", success: true });
  expect(vi.getTimerCount()).toBe(0);
});

test.each([
  [999, 0],
  [1_000, 1],
  [4_999, 1],
  [5_000, 2],
  [29_999, 2],
  [30_000, 3],
])("a dwell of %i ms is bucket %i", async (ms, bucket) => {
  const { collector, signals } = setUp();
  collector.dwell("a", ms);
  await collector.close();
  expect(signals().at(-1)).toEqual({ kind: "engagement", node: "a", action: "dwell", bucket });
});

test("dwell is held while it can still grow, and sent once", async () => {
  const { collector, signals } = setUp();
  const dwells = () => signals().filter((signal) => signal.action === "dwell");
  collector.dwell("a", 6_000);
  await collector.flush();
  expect(dwells()).toEqual([]);
  collector.dwell("a", 30_000);
  await collector.flush();
  collector.dwell("a", 30_000);
  await collector.close();
  expect(dwells()).toEqual([{ kind: "engagement", node: "a", action: "dwell", bucket: 3 }]);
});

test("a resend keeps its batchId, backs off, and what gathered meanwhile follows", async () => {
  const { collector, host } = setUp();
  host.up = false;
  collector.click("a");
  expect(await collector.flush()).toBe(false);
  collector.click("b");
  await vi.advanceTimersByTimeAsync(600_000);
  expect(host.tried.length).toBeGreaterThan(10);
  expect(host.tried.length).toBeLessThan(28);
  expect(host.tried).toEqual(host.tried.map(() => host.tried[0]));
  host.up = true;
  await vi.advanceTimersByTimeAsync(61_000);
  expect(host.received).toHaveLength(2);
  expect(host.received[0]).toEqual(host.tried[0]);
  expect(host.received[1].signals[0]).toEqual({ kind: "exposure", node: "b" });
});

test("a send of one's own that gives a 503 Response, or throws at once, has not delivered", async () => {
  const throwing = () => {
    throw new Error("no socket");
  };
  for (const send of [() => new Response(null, { status: 503 }), throwing]) {
    const { collector } = setUp({ send });
    collector.click("a");
    expect(await collector.flush()).toBe(false);
  }
});

test("a rating that is sent again cannot replace a newer one", async () => {
  const { collector, host, signals } = setUp();
  host.up = false;
  collector.exposure("a");
  collector.feedback(1);
  await collector.flush();
  host.up = true;
  collector.feedback(5);
  await collector.close();
  expect(signals().filter(({ kind }) => kind === "feedback")).toEqual([{ kind: "feedback", rating: 5 }]);
});

test("flush waits for the request under way", async () => {
  const answers = [];
  const { collector } = setUp({ send: () => new Promise((resolve) => answers.push(resolve)) });
  collector.feedback(2);
  const first = collector.flush();
  collector.feedback(4);
  const second = collector.flush();
  await vi.advanceTimersByTimeAsync(0);
  expect(answers).toHaveLength(1);
  answers[0]();
  await vi.advanceTimersByTimeAsync(0);
  answers[1]();
  expect([await first, await second]).toEqual([true, true]);
});

test("a closed collector ignores signals, and gives up on a dead host", async () => {
  const { collector, host } = setUp();
  host.up = false;
  collector.click("a");
  expect(await collector.close()).toBe(false);
  collector.click("b");
  await vi.runAllTimersAsync();
  expect(host.tried).toEqual(Array(5).fill(host.tried[0]));
});

test("a full queue fits the 64 KiB that may outlive a page, and still takes the rating", async () => {
  const long = (i) => String(i).padStart(128, "x");
  const { collector, host, signals } = setUp({ view: { experienceId: long(0), versionHash: long(1) } });
  for (let i = 0; i < 1_000; i++) {
    for (let n = 0; n < 100; n++) collector.expand(long(i), { restricted: true });
    collector.click(long(i));
    collector.dwell(long(i), 30_000);
  }
  collector.feedback(4);
  for (let i = 0; i < 1_000; i++) collector.outcome(long(i), false);
  await collector.close();
  const bytes = host.received.reduce((total, batch) => total + JSON.stringify(batch).length, 0);
  expect(bytes).toBeGreaterThan(50_000);
  expect(bytes).toBeLessThan(65_536);
  expect(signals()).toContainEqual({ kind: "feedback", rating: 4 });
  expect(host.drops).toEqual(["Loom: the queue is full.", "Loom: a view reports at most 128 nodes."]);
});

test("an hour of clicking and scrolling leaves most of the host's 128 batches, and keeps under its rate", async () => {
  const minutes = Array(61).fill(0);
  let batches = 0;
  const start = Date.now();
  const send = ({ signals }) => {
    batches++;
    minutes[Math.floor((Date.now() - start) / 60_000)] += signals.length;
  };
  const { collector } = setUp({ send });
  for (let second = 0; second < 3_600; second++) {
    collector.exposure(`row-${Math.floor(second / 20)}`);
    collector.click(`row-${Math.floor(second / 30)}`);
    await vi.advanceTimersByTimeAsync(1_000);
  }
  expect(batches).toBeLessThan(100);
  expect(Math.max(...minutes)).toBeLessThan(512);
});

test("bad input is reported once and never spoils a batch", async () => {
  const { collector, host, signals } = setUp();
  collector.click("my chart");
  collector.click("my chart");
  collector.feedback(4.5);
  collector.outcome("ok", "yes");
  collector.dwell("a", Number.NaN);
  await collector.close();
  expect(signals()).toEqual([{ kind: "exposure", node: "a" }]);
  expect(host.drops).toEqual([
    expect.stringContaining('"my chart" must be'),
    expect.stringContaining("from 1 to 5"),
    expect.stringContaining("true or false"),
  ]);
});

test.each([{ view: undefined }, { send: undefined }])("is off, and says so, when given %o", async (options) => {
  const { collector, host } = setUp(options);
  collector.click("a");
  await collector.close();
  expect(host.tried).toEqual([]);
  expect(host.drops).toEqual([expect.stringContaining("is off")]);
});

test("through any outages, each batch is valid and stands alone, and clicks and the last rating arrive once", async () => {
  const node = fc.integer({ min: 0, max: 40 }).map((i) => `n${i}`);
  const action = fc.oneof(
    { weight: 6, arbitrary: fc.tuple(fc.constantFrom("exposure", "click", "expand"), node) },
    fc.tuple(fc.constant("dwell"), node, fc.nat(40_000)),
    fc.tuple(fc.constant("feedback"), fc.integer({ min: 1, max: 5 })),
    fc.tuple(fc.constant("flush")),
    fc.tuple(fc.constant("wait"), fc.nat(20_000)),
    fc.tuple(fc.constant("up"), fc.boolean()),
  );
  const property = fc.asyncProperty(fc.array(action, { maxLength: 70, size: "max" }), async (actions) => {
    const { collector, host, signals } = setUp();
    for (const [name, ...args] of actions) {
      if (name === "wait") await vi.advanceTimersByTimeAsync(args[0]);
      else if (name === "up") host.up = args[0];
      else await collector[name](...args);
    }
    host.up = true;
    await collector.close();
    for (const batch of host.tried) {
      expect(validateSignalBatch(batch)).toEqual({ ok: true, batch });
      batch.signals.forEach((signal, i) => {
        const shown = batch.signals.slice(0, i + 1).filter(({ kind }) => kind === "exposure");
        if (signal.node) expect(shown.map(({ node }) => node)).toContain(signal.node);
      });
    }
    expect(new Set(host.received.map(({ batchId }) => batchId)).size).toBe(host.received.length);
    const clicks = signals().reduce((total, { action, count }) => total + (action === "click" ? count : 0), 0);
    expect(clicks).toBe(actions.filter(([name]) => name === "click").length);
    expect(signals().findLast(({ rating }) => rating)?.rating).toBe(actions.findLast(([n]) => n === "feedback")?.[1]);
    const dwelt = signals().flatMap(({ action, node }) => (action === "dwell" ? node : []));
    expect(new Set(dwelt).size).toBe(dwelt.length);
  });
  await fc.assert(property, { seed: 4, numRuns: 150 });
});
