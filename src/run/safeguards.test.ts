import { expect, test, vi } from "vitest";
import { desk } from "./desk.fixture.ts";
import { decisions, nextApproval, outcomes, script, start } from "./harness.fixture.ts";
import { approve, deny, fastTyped, hybrid, jsonText, pendingApprovals, rule } from "./index.ts";

const QUICK = { retry: { attempts: 3, backoffMs: 1 } };

/** A desk whose frontier cannot be read for `outages` reads, from the one just before the approved effect. */
function flaky(outages) {
  const { state, governor } = desk();
  let reads = Number.NEGATIVE_INFINITY;
  const frontier = () => {
    if (++reads > 1 && outages-- > 0) throw new Error("The database is away");
    return governor.frontier();
  };
  const mayApprove = () => {
    reads = 0;
    return true;
  };
  return { state, governor: { ...governor, frontier, mayApprove } };
}

test("a frontier that fails once just before an effect costs no approval", async () => {
  const { state, governor } = flaky(1);
  const { loom, result } = await start({ governor, selector: script("refund"), reads: QUICK });
  await approve(loom, await nextApproval(loom));
  expect(outcomes(await result())).toEqual(["executed", "executed"]);
  expect(state.effects[0]).toEqual(["refund", { amount: 25 }]);
});

test("a frontier that stays unreadable fails the execution, and a retry carries out the same approval", async () => {
  const { state, governor } = flaky(3);
  const { loom, result } = await start({ governor, selector: script("refund"), reads: QUICK });
  await approve(loom, await nextApproval(loom));
  await expect(result()).rejects.toThrow(/The database is away/);
  expect(state.effects).toEqual([]);
  await loom.retry("run");
  expect(outcomes(await result())).toEqual(["executed", "executed"]);
});

test.each([
  ["before selecting", 1],
  ["after arguments are written", 2],
  ["just before the effect", 3],
])("a frontier that hangs %s is given up, and the arguments are written once", async (_, hangingRead) => {
  const { state, governor } = desk();
  let reads = 0;
  const frontier = () => (++reads === hangingRead ? new Promise(() => {}) : governor.frontier());
  const generate = vi.fn(() => ({ note: "bye" }));
  const { result } = await start({
    governor: { ...governor, frontier },
    selector: script(),
    arguments: generate,
    reads: { ...QUICK, timeout: 400 },
  });
  expect(outcomes(await result())).toEqual(["executed"]);
  expect(state.effects).toHaveLength(1);
  expect(generate).toHaveBeenCalledOnce();
});

/** Spends 100 tokens each time, and throws the first `failures` times. */
const costly = (failures, answer) => (_, call) => {
  call.reportUsage({ inputTokens: 100, outputTokens: 1 });
  if (failures-- > 0) throw new Error("Unreadable answer");
  return answer;
};

test("tokens of attempts that threw count, even those from before the execution failed and was retried", async () => {
  const { state, governor } = desk();
  const { loom, result } = await start({
    governor,
    selector: rule(costly(4, "close")),
    arguments: costly(1, { note: "bye" }),
    budget: { maxInputTokens: 650 },
    reads: QUICK,
  });
  await expect(result()).rejects.toThrow("Unreadable answer");
  await loom.retry("run");
  expect(await result()).toMatchObject({
    reason: { kind: "max-input-tokens", reported: 700 },
    usage: { modelCalls: 7 },
  });
  expect(state.effects).toEqual([]);
  expect(await loom.replay("run")).toEqual({ ok: true });
});

test("tokens of a failed selection count when the retry finds the case complete", async () => {
  const { state, governor } = desk();
  const selector = rule((catalogue, call) => {
    state.complete = true;
    return costly(1)(catalogue, call);
  });
  const { result } = await start({ governor, selector, reads: QUICK });
  expect(await result()).toMatchObject({ reason: { kind: "complete" }, usage: { inputTokens: 100 } });
});

test("an approver is shown the values that JSON would turn into null or an empty object", () => {
  const shown = jsonText({ amount: 1 / 0, rate: 0 / 0, match: /a+/i, bytes: Uint8Array.of(1, 2), none: null });
  expect(JSON.parse(shown)).toEqual({ amount: "Infinity", rate: "NaN", match: "/a+/i", bytes: [1, 2], none: null });
});

test("an effect that timed out is only ever tried again under the same key", async () => {
  const keys = [];
  const { state, governor } = desk({
    execute(_, { idempotencyKey }) {
      if (keys.push(idempotencyKey) === 1) return new Promise(() => {});
      state.complete = true;
    },
  });
  const { loom, result } = await start({ governor, selector: rule(() => "look_up"), effects: { timeout: 20 } });
  await expect(result()).rejects.toThrow(/execute/);
  await loom.retry("run");
  expect(outcomes(await result())).toEqual(["executed"]);
  expect(keys).toEqual([keys[0], keys[0]]);
});

test("a governor that changes the arguments it is handed does not change what was approved", async () => {
  const amounts = [];
  const { governor } = desk({
    mayApprove: (_, proposal) => ++proposal.arguments.amount > 0,
    execute(proposal) {
      amounts.push(proposal.arguments.amount);
      proposal.arguments.amount *= 100;
      if (amounts.length === 1) throw new Error("Try again");
    },
  });
  const { loom, result } = await start({ governor, selector: script("refund"), effects: QUICK, budget: { turns: 1 } });
  await approve(loom, await nextApproval(loom));
  expect((await result()).history[0].arguments).toEqual({ amount: 25 });
  expect(amounts).toEqual([25, 25]);
});

test("an edit or a sender in the wrong place is refused, and approves nothing", async () => {
  const { loom } = await start({ governor: desk().governor, selector: script("refund") });
  const approval = await nextApproval(loom);
  await expect(approve(loom, approval, { args: { amount: "5" } })).rejects.toThrow(/args/);
  await expect(approve(loom, approval, { sender: { id: "clerk", tenant: "shop" } })).rejects.toThrow(/sender/);
  await expect(deny(loom, approval, { reason: "No", as: "clerk" })).rejects.toThrow(/as/);
  await expect(approve(loom, { ...approval, arguments: { amount: 5 } })).rejects.toThrow(/other arguments/);
  expect(await pendingApprovals(loom)).toEqual([approval]);
  expect(await approve(loom, JSON.parse(JSON.stringify(approval)))).toMatchObject({ ok: true });
});

test.each([
  [1.5, 0.5],
  [undefined, 0],
])("a hybrid logs no odds when another draw's confidence, %s, would have fallen back", async (other, threshold) => {
  const policy = { id: "coin", version: "1", select: () => ({ action: "look_up", probabilities: [0.5, 0, 0.5] }) };
  const fast = fastTyped(policy, { confidence: (_, action) => (action === "look_up" ? 1 : other) });
  const selector = hybrid({ fast, fallback: rule(() => "look_up"), threshold });
  const { loom, result } = await start({ governor: desk().governor, selector, budget: { turns: 1 } });
  await result();
  expect((await decisions(loom))[0].policy).toEqual({ id: "coin", version: "1" });
});

test("a draw that replaces a failed one is logged without odds", async () => {
  const draws = ["close", "look_up"];
  const policy = { id: "coin", version: "1", select: () => ({ action: draws.shift(), probabilities: [0.5, 0, 0.5] }) };
  const confidence = (_, action) => ({ look_up: { share: 1 } })[action].share;
  const selector = fastTyped(policy, { confidence });
  const { loom, result } = await start({ governor: desk().governor, selector, reads: QUICK, budget: { turns: 1 } });
  await result();
  expect((await decisions(loom))[0].policy).toEqual({ id: "coin", version: "1" });
});
