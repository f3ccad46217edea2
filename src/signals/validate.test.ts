import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { dwellBucket } from "./signal.ts";
import { claimedSignalCount, validateSignalBatch } from "./validate.ts";

const view = { experienceId: "home-17", versionHash: "9f2c" };
const signals = [
  { kind: "exposure", node: "p99" },
  { kind: "exposure", node: "r-81ab", restricted: true },
  { kind: "engagement", node: "p99", action: "click", count: 2 },
  { kind: "engagement", node: "p99", action: "expand", count: 100 },
  { kind: "engagement", node: "p99", action: "dwell", bucket: 2 },
  { kind: "feedback", rating: 4 },
  { kind: "feedback", node: "p99", rating: 1 },
  { kind: "outcome", name: "task-approved", success: true },
];
const batch = { v: 1, batchId: "k3-1", view, signals };
const problemOf = (raw) => validateSignalBatch(raw).problem;

describe("validateSignalBatch", () => {
  test("accepts every kind of signal", () => {
    expect(validateSignalBatch(batch)).toEqual({ ok: true, batch });
  });

  test("drops text, timing and identity that ride along", () => {
    const extra = { viewerId: "ada", text: "a comment", ms: 1234 };
    const raw = { ...batch, ...extra, view: { ...view, ...extra }, signals: signals.map((s) => ({ ...s, ...extra })) };
    expect(validateSignalBatch(raw)).toStrictEqual({ ok: true, batch });
  });

  test("takes 1 to 64 signals", () => {
    const of = (length) => validateSignalBatch({ ...batch, signals: Array(length).fill(signals[0]) }).ok;
    expect([0, 1, 64, 65].map(of)).toEqual([false, true, true, false]);
  });

  test.each([
    [{ v: 2 }, "v must be 1"],
    [{ batchId: "ada@example.com" }, "batchId"],
    [{ batchId: "line\n" }, "batchId"],
    [{ view: [] }, "view must"],
    [{ view: { ...view, experienceId: "x".repeat(129) } }, "view.experienceId"],
    [{ view: { experienceId: "a" } }, "view.versionHash"],
    [{ signals: { length: 1 } }, "signals must"],
  ])("refuses a batch with %j", (change, problem) => {
    expect(problemOf({ ...batch, ...change })).toContain(problem);
  });

  test.each([
    [null, " must be an object"],
    [{ kind: "keystroke" }, ".kind"],
    [{ kind: "exposure" }, ".node"],
    [{ kind: "exposure", node: "free text" }, ".node"],
    [{ kind: "exposure", node: "a", restricted: 1 }, ".restricted"],
    [{ kind: "engagement", node: "a", action: "hover", count: 1 }, ".action"],
    [{ kind: "engagement", node: "a", action: "click", count: 0 }, ".count"],
    [{ kind: "engagement", node: "a", action: "click", count: 101 }, ".count"],
    [{ kind: "engagement", node: "a", action: "dwell", bucket: 4 }, ".bucket"],
    [{ kind: "feedback", rating: 0 }, ".rating"],
    [{ kind: "feedback", rating: 4.5 }, ".rating"],
    [{ kind: "feedback", node: "a", rating: 6 }, ".rating"],
    [{ kind: "feedback", restricted: true, rating: 3 }, ".node"],
    [{ kind: "outcome", name: "a b", success: true }, ".name"],
    [{ kind: "outcome", name: "a", success: "yes" }, ".success"],
  ])("refuses the signal %j by its path", (signal, problem) => {
    expect(problemOf({ ...batch, signals: [signals[0], signal] })).toContain(`signals[1]${problem}`);
  });

  test("never throws, and what it accepts it accepts again unchanged", () => {
    const junk = fc.anything({ withBigInt: true, withMap: true, withNullPrototype: true, withSparseArray: true });
    const mutated = (value) =>
      fc.tuple(fc.constantFrom(...Object.keys(value)), junk).map(([key, other]) => ({ ...value, [key]: other }));
    const nearly = fc.oneof(...signals.map(mutated)).map((signal) => ({ ...batch, signals: [signal] }));
    fc.assert(
      fc.property(fc.oneof(junk, mutated(batch), nearly), (raw) => {
        const result = validateSignalBatch(raw);
        if (result.ok) expect(validateSignalBatch(JSON.parse(JSON.stringify(result.batch)))).toEqual(result);
        else expect(result.problem).toMatch(/must/);
        expect(claimedSignalCount(raw)).toBeGreaterThanOrEqual(1);
      }),
      { seed: 4, numRuns: 5000 },
    );
  });

  test("survives an object that throws when read", () => {
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    expect(validateSignalBatch(proxy).ok).toBe(false);
    expect(claimedSignalCount(proxy)).toBe(1);
  });
});

test("dwell buckets change at 1, 5 and 30 seconds", () => {
  expect([0, 999, 1000, 4999, 5000, 29_999, 30_000].map(dwellBucket)).toEqual([0, 0, 1, 1, 2, 2, 3]);
});
