import { describe, expect, test } from "vitest";
import { desk, lookUp, refund } from "./desk.fixture.ts";
import { decisions, nextApproval, start } from "./harness.fixture.ts";
import { fastTyped, hybrid, readRunRecord, readTurns, rule } from "./index.ts";

const policy = (choice) => ({ id: "fast", version: "1", select: () => choice });
const drawing = (choice, options) => fastTyped(policy(choice), { confidence: "probability", ...options });
const NAMED = { id: "fast", version: "1" };
const fallback = rule(() => "close");

async function oneTurn(selector, options) {
  const { state, governor } = desk();
  const { loom, result } = await start({ governor, selector, budget: { turns: 1 }, ...options });
  await result();
  const record = await readRunRecord(loom, "run");
  const [turn] = await readTurns(loom, "run");
  const executed = state.effects.map(([action]) => action);
  return {
    executed,
    turn,
    selections: record.selections(),
    records: record.selectionRecords(),
    log: await decisions(loom),
  };
}

test("a policy's choice is logged with its features, unit and odds", async () => {
  const seen = [];
  const choice = { action: "look_up", probabilities: [0.7, 0, 0.3] };
  const selector = fastTyped({ ...NAMED, select: (...given) => seen.push(given) && choice });
  const features = ({ history }) => ({ turn: history.length });
  const { log, records } = await oneTurn(selector, { unit: "customer-1", features, decision: "next" });
  const alternatives = ["look_up", "refund", "close"];
  expect(seen).toMatchObject([[{ turn: 0 }, alternatives, { unit: "customer-1" }]]);
  expect(log).toMatchObject([
    { id: "next", choice: "look_up", context: { turn: 0 }, alternatives, unit: "customer-1" },
  ]);
  expect(log[0].policy).toEqual({ ...NAMED, propensity: 0.7, probabilities: [0.7, 0, 0.3] });
  expect(records).toMatchObject([{ strategy: "FastTyped", candidate_count: 3, input_tokens: 0, output_tokens: 0 }]);
});

test("a selection's record has the time that it took", async () => {
  const { records } = await oneTurn(rule(() => new Promise((resolve) => setTimeout(resolve, 30, "close"))));
  expect(records[0].latency_ms).toBeGreaterThanOrEqual(25);
});

describe("a hybrid", () => {
  test("takes the fast choice at the threshold", async () => {
    const fast = drawing({ action: "look_up", propensity: 0.8 });
    const { executed, selections, records } = await oneTurn(hybrid({ fast, fallback, threshold: 0.8 }));
    expect(executed).toEqual(["look_up"]);
    expect(selections).toMatchObject([{ strategy: "Hybrid", state: "Admitted" }]);
    expect(records[0]).not.toHaveProperty("fell_back_to");
  });

  test("overrules it below, and only the replacement gets arguments", async () => {
    const asked = [];
    const generate = ({ action }) => asked.push(action.name) && { note: "bye" };
    const fast = drawing({ action: "refund", propensity: 0.79 });
    const { executed, selections, records, log } = await oneTurn(hybrid({ fast, fallback, threshold: 0.8 }), {
      arguments: generate,
    });
    expect([executed, asked]).toEqual([["close"], ["close"]]);
    expect(selections).toMatchObject([
      { action: "refund", state: "Overruled", replaced_by: selections[1].selection_id },
      { action: "close", state: "Admitted", strategy: "Rule" },
    ]);
    expect(records).toMatchObject([{ chosen_action: "refund", fell_back_to: "Rule" }, { chosen_action: "close" }]);
    expect(log.map(({ choice }) => choice)).toEqual(["close"]);
  });

  test("refuses a policy whose confidence was not chosen, since a greedy one would never fall back", () => {
    const fast = fastTyped(policy({ action: "look_up", propensity: 1 }));
    expect(() => hybrid({ fast, fallback, threshold: 0.9 })).toThrow(/fastTyped\(policy, \{ confidence \}\)/);
  });

  test("does not read a missing confidence as a high one", async () => {
    const fast = drawing({ action: "look_up" });
    expect((await oneTurn(hybrid({ fast, fallback, threshold: 0 }))).executed).toEqual(["close"]);
  });

  test.each([
    ["throws", rule(() => Promise.reject(new Error("Out of memory"))), /Out of memory/],
    ["abstains", rule(() => undefined), /No action/],
    ["invents an action", rule(() => "wire_money"), /"wire_money" is not in the catalogue/],
    ["hangs", rule(() => new Promise(() => {})), /longer than 20 ms/],
    ["states impossible odds", drawing({ action: "look_up", propensity: 7 }), /propensity/],
    ["has a confidence of NaN", rule(() => ({ action: "look_up", confidence: Number.NaN })), /confidence/],
  ])("falls back when the fast selector %s", async (_, fast, why) => {
    const { executed, records, turn } = await oneTurn(hybrid({ fast, fallback, threshold: 0.5, fastTimeout: 20 }));
    expect(executed).toEqual(["close"]);
    expect(records).toMatchObject([{ strategy: "Hybrid", chosen_action: "close", fell_back_to: "Rule" }]);
    expect(turn.fastFailure).toMatch(why);
  });

  test.each([
    ["no draw could fall back", [0.5, 0, 0.5], {}, true],
    ["the draw is certain", [1, 0, 0], {}, true],
    ["another draw would have fallen back", [0.9, 0, 0.1], {}, false],
    ["every possible draw is confident by the user's measure", [0.9, 0, 0.1], { confidence: () => 1 }, true],
    ["one is not", [0.5, 0, 0.5], { confidence: (_, action) => (action === "look_up" ? 1 : 0) }, false],
  ])("logs a propensity only where it is true: %s", async (_, probabilities, options, known) => {
    const fast = drawing({ action: "look_up", probabilities }, options);
    const { log } = await oneTurn(hybrid({ fast, fallback, threshold: 0.5 }));
    expect(log[0].policy).toEqual(known ? { ...NAMED, propensity: probabilities[0], probabilities } : NAMED);
  });

  test("drops the odds of a policy that it fell back to", async () => {
    const slow = drawing({ action: "close", propensity: 0.5 });
    for (const fast of [rule(() => undefined), rule(() => ({ action: "look_up", confidence: 0 }))]) {
      expect((await oneTurn(hybrid({ fast, fallback: slow, threshold: 0.5 }))).log[0].policy).toEqual(NAMED);
    }
  });
});

test("full confidence grants no authority", async () => {
  const { state, governor } = desk();
  state.actions = [lookUp, refund];
  const fast = drawing({ action: "refund", propensity: 1 });
  const { loom } = await start({ governor, selector: hybrid({ fast, fallback, threshold: 0.5 }) });
  expect(await nextApproval(loom)).toMatchObject({ action: "refund" });
  expect(state.effects).toEqual([]);
});
