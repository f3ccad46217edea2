import { describe, expect, test } from "vitest";
import { z } from "zod";
import { freshStore, STORE_KINDS } from "../../test/support/stores.ts";
import { defineFlow } from "../index.ts";
import { close, desk, lookUp, writeArguments } from "./desk.fixture.ts";
import { decisions, open, outcomes, script, start } from "./harness.fixture.ts";
import { governedRun, readRunRecord, readTurns, rule } from "./index.ts";

test.each(STORE_KINDS)("a run's record reads the same after a restart and compaction, on %s", async (kind) => {
  const store = await freshStore(kind);
  const { state, governor } = desk();
  const { loom, result } = await start({ governor, selector: script("look_up") }, { store });
  expect(await result()).toMatchObject({ reason: { kind: "complete" }, turns: 2, usage: { modelCalls: 0 } });
  expect(state.effects).toEqual([
    ["look_up", undefined],
    ["close", { note: "bye" }],
  ]);
  const record = await readRunRecord(loom, "run");
  expect(record.catalogues()).toMatchObject([{ case_revision: 1 }, { case_revision: 2 }]);
  expect(record.selections()).toMatchObject([
    { action: "look_up", state: "Admitted", strategy: "Rule" },
    { action: "close", state: "Admitted", case_revision: 2 },
  ]);
  await loom.close();

  const later = await open({ store });
  await expect.poll(() => later.compact({ olderThan: 0 })).toEqual({ compacted: 1 });
  const again = await readRunRecord(later, "run");
  expect(again.selections()).toEqual(record.selections());
  expect(again.selectionRecords()).toEqual(record.selectionRecords());
  expect(await readTurns(later, "run")).toMatchObject([{ decisionId: "select" }, { decisionId: "select#2" }]);
  await expect(readRunRecord(later, "other")).rejects.toMatchObject({ code: "EXECUTION_NOT_FOUND" });
});

test("the selector sees the catalogue without schemas, and the generator only the selected action", async () => {
  const seen = [];
  const selector = rule((catalogue) => seen.push(catalogue) && "close");
  const generate = (task) => seen.push(task) && writeArguments(task);
  await (await start({ governor: desk().governor, selector, arguments: generate })).result();
  const situation = { context: { effects: 0 }, history: [] };
  const actions = desk().state.actions.map(({ schema: _, ...offered }) => offered);
  const { status: _, ...action } = close;
  expect(seen).toEqual([
    { ...situation, actions },
    { ...situation, action, rejected: [] },
  ]);
});

describe("a run ends", () => {
  test("when nothing is admissible", async () => {
    const { state, governor } = desk();
    state.actions = [];
    const { result } = await start({ governor, selector: script() });
    expect(await result()).toMatchObject({ reason: { kind: "nothing-admissible" }, turns: 0 });
  });

  test("when its turns are spent, having shown only the latest ones", async () => {
    const { state, governor } = desk();
    const { result } = await start({ governor, selector: rule(() => "look_up"), budget: { turns: 5 }, history: 2 });
    expect(await result()).toMatchObject({
      reason: { kind: "max-turns" },
      turns: 5,
      history: [{ turn: 4 }, { turn: 5 }],
    });
    expect(state.effects).toHaveLength(5);
  });

  test("as complete when its last turn completes it", async () => {
    const { result } = await start({ governor: desk().governor, selector: script(), budget: { turns: 1 } });
    expect((await result()).reason).toEqual({ kind: "complete" });
  });

  test("past its tokens, counting what a function of the user's reports", async () => {
    const { state, governor } = desk();
    const selector = rule((_, { reportUsage }) => reportUsage({ inputTokens: 50 }) ?? "look_up");
    const { result } = await start({ governor, selector, budget: { maxInputTokens: 100 } });
    expect((await result()).reason).toEqual({ kind: "max-input-tokens", limit: 100, reported: 150 });
    expect(state.effects).toHaveLength(2);
  });
});

test.each([
  ["stale-revision", (state) => state.revision++],
  ["not-in-frontier", (state) => Object.assign(state, { actions: [lookUp] })],
  ["not-in-frontier", (state) => Object.assign(state, { actions: [{ ...close, status: "ApprovalRequired" }, lookUp] })],
])("a frontier that changes before revalidation gives %s, and a turn on the new one (%#)", async (outcome, change) => {
  const { state, governor } = desk();
  const generate = (task) => change(state) && writeArguments(task);
  const selector = script("close", "look_up");
  const { loom, result } = await start({ governor, selector, arguments: generate, budget: { turns: 2 } });
  expect(outcomes(await result())).toEqual([outcome, "executed"]);
  expect(state.effects).toEqual([["look_up", undefined]]);
  expect((await readRunRecord(loom, "run")).selections()).toMatchObject([{ state: "Refused" }, { state: "Admitted" }]);
});

describe("an effect", () => {
  test("that throws is shown to the selector", async () => {
    const { governor } = desk({
      execute: () => Promise.reject(Object.assign(new Error("The till is closed."), { code: "LIMIT_EXCEEDED" })),
    });
    const { result } = await start({ governor, selector: script(), budget: { turns: 1 } });
    expect((await result()).history).toMatchObject([{ outcome: "failed", reason: "The till is closed." }]);
  });

  test("is retried under one key, and only while the case stands still", async () => {
    const attempts = [];
    const { state, governor } = desk({
      execute(_, { idempotencyKey, revision }) {
        if (attempts.push({ idempotencyKey, revision }) === 2) state.revision++;
        throw new Error("Try again.");
      },
    });
    const effects = { retry: { attempts: 5, backoffMs: 1 } };
    const { result } = await start({ governor, selector: script(), effects, budget: { turns: 1 } });
    expect(outcomes(await result())).toEqual(["superseded"]);
    expect(attempts).toEqual([{ idempotencyKey: expect.any(String), revision: 1 }, attempts[0]]);
  });

  test("whose result cannot be stored fails the run, and is not offered as a failure to try again", async () => {
    const { state, governor } = desk();
    state.result = () => {};
    const { result } = await start({ governor, selector: rule(() => "look_up") });
    await expect(result()).rejects.toMatchObject({ code: "UNSTORABLE_VALUE" });
    expect(state.effects).toHaveLength(1);
  });
});

test("a schema whose transform throws asks for a repair", async () => {
  const { state, governor } = desk();
  state.actions = [{ ...close, schema: z.string().transform((text) => BigInt(text)) }];
  const generate = ({ rejected }) => (rejected.length ? "12" : "twelve");
  await (await start({ governor, selector: script(), arguments: generate })).result();
  expect(state.effects).toEqual([["close", 12n]]);
});

test("a frontier that fails once is read again", async () => {
  const { governor } = desk();
  let reads = 0;
  const frontier = () => (reads++ === 0 ? Promise.reject(new Error("Connection reset")) : governor.frontier());
  const { result } = await start({ governor: { ...governor, frontier }, selector: script() });
  expect(outcomes(await result())).toEqual(["executed"]);
});

test("a frontier that fails once the arguments are written does not cost them", async () => {
  const { state, governor } = desk();
  let [reads, written] = [0, 0];
  const frontier = () => (++reads === 2 ? Promise.reject(new Error("Connection reset")) : governor.frontier());
  const generate = () => ({ note: `draft ${++written}` });
  await (await start({ governor: { ...governor, frontier }, selector: script(), arguments: generate })).result();
  expect(state.effects).toEqual([["close", { note: "draft 1" }]]);
});

test("a turn writes as much to the log at turn 1,000 as at turn 100", async () => {
  const { loom, result } = await start({
    governor: desk().governor,
    selector: rule(() => "look_up"),
    budget: { turns: 1000 },
  });
  await result();
  const { events } = await loom.store.read("execution/run");
  const starts = events.flatMap(({ type }, i) => (type === "decision.recorded" ? i : []));
  const size = (turn) => events.slice(starts[turn - 1], starts[turn]).reduce((sum, { data }) => sum + data.length, 0);
  expect(starts).toHaveLength(1000);
  expect(size(999) / size(100)).toBeLessThan(1.02);
});

test("a record in a newer format is refused", async () => {
  const flow = defineFlow("future", (ctx) => ctx.note("governed-run", { v: 2 }));
  const loom = await open({ flows: [flow] });
  await loom.run(flow, undefined, { id: "run" });
  await expect(readRunRecord(loom, "run")).rejects.toThrow(/format 2.*Upgrade/);
});

test("a fork takes another action at a past turn, with arguments for that action", async () => {
  const { state, governor } = desk();
  const { loom, result } = await start({ governor, selector: rule(() => "look_up"), budget: { turns: 1 } });
  await result();
  Object.assign(state, { revision: 1, effects: [] });
  const { id } = await loom.fork("run", { override: { select: "close" } });
  expect((await loom.result(id)).reason).toEqual({ kind: "complete" });
  expect(state.effects).toEqual([["close", { note: "bye" }]]);
  expect(await decisions(loom, id)).toMatchObject([{ choice: "close", overridden: true }]);
  const [source, fork] = await Promise.all(["run", id].map(async (each) => (await readTurns(loom, each))[0]));
  expect(fork.selectionId).not.toBe(source.selectionId);
});

test("two runs in one flow keep to their own cases", async () => {
  const desks = [desk(), desk()];
  const flow = defineFlow("pair", (ctx) =>
    Promise.all(
      desks.map(({ governor }) =>
        governedRun(ctx, { governor, selector: script("look_up"), arguments: writeArguments }),
      ),
    ),
  );
  const loom = await open({ flows: [flow] });
  await loom.run(flow, undefined, { id: "run" });
  expect(desks.map(({ state }) => state.effects.length)).toEqual([2, 2]);
  expect((await readRunRecord(loom, "run")).selections()).toHaveLength(4);
});

const withFrontier = (fields) => ({
  governor: desk({ frontier: () => ({ ...desk().governor.frontier(), ...fields }) }).governor,
});

test.each([
  [{ budget: { maxTokens: 5 } }, /no option "maxTokens"/],
  [{ maxInputTokens: 5 }, /no option "maxInputTokens"/],
  [{ budget: { maxInputTokens: Number.NaN } }, /maxInputTokens must be a whole number/],
  [{ budget: { turns: 10_001 } }, /turns must be a whole number from 0 to 10000/],
  [{ selector: () => "close" }, /must come from rule/],
  [{ selector: rule(() => 7) }, /A rule must give a name/],
  [{ arguments: undefined }, /"close" has a schema/],
  [{ arguments: {} }, /modelArguments/],
  [{ governor: desk({ mayApprove: undefined }).governor }, /needs a mayApprove/],
  [withFrontier({ revision: "7" }), /revision must be a whole number/],
  [withFrontier({ actions: [close, close] }), /lists "close" twice/],
  [withFrontier({ actions: [{ ...close, status: "Blocked" }] }), /status of "close"/],
  [withFrontier({ actions: [{ ...close, schema: { type: "object" } }] }), /Standard Schema/],
])("a mistake in the setup is named (%#)", async (options, message) => {
  const { result } = await start({ governor: desk().governor, selector: script(), ...options });
  await expect(result()).rejects.toThrow(message);
});
