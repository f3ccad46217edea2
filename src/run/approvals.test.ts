import { describe, expect, test } from "vitest";
import { freshStore, STORE_KINDS } from "../../test/support/stores.ts";
import { executionAccessPolicy } from "../index.ts";
import { CLERK, close, desk, MANAGER } from "./desk.fixture.ts";
import { nextApproval, open, outcomes, script, start } from "./harness.fixture.ts";
import { approve, deny, pendingApprovals, readRunRecord } from "./index.ts";

async function parked({ governor: overrides, ...options } = {}, loomOptions = {}, startOptions = {}) {
  const { state, governor } = desk(overrides);
  const run = await start({ governor, selector: script("refund"), ...options }, loomOptions, startOptions);
  const refunds = () => state.effects.filter(([action]) => action === "refund").map(([, { amount }]) => amount);
  return { ...run, state, refunds, approval: await nextApproval(run.loom) };
}

const states = async (loom) => (await readRunRecord(loom, "run")).selections().map(({ state }) => state);

test("the approved value is executed as the schema made it, and not validated a second time", async () => {
  const { loom, result, refunds, approval } = await parked();
  expect(approval).toMatchObject({
    executionId: "run",
    flow: "desk",
    action: "refund",
    description: "Pay money back.",
    arguments: { amount: 25 },
    input: '{"amount":"25"}',
  });
  expect([refunds(), await states(loom)]).toEqual([[], ["Selected"]]);
  expect(await approve(loom, approval, { principal: MANAGER })).toMatchObject({ ok: true, outcome: "approved" });
  await result();
  expect([refunds(), await pendingApprovals(loom)]).toEqual([[25], []]);
});

test("an edit is validated, and the governor is asked about the edited value", async () => {
  const { loom, result, refunds, approval } = await parked();
  const asClerk = (input) => approve(loom, approval, { principal: CLERK, arguments: input });
  expect(await asClerk({ amount: 5 })).toMatchObject({
    outcome: "invalid-arguments",
    message: expect.stringMatching(/amount/),
  });
  expect(await asClerk(undefined)).toMatchObject({ ok: false, outcome: "not-allowed" });
  expect(await asClerk({ amount: "11" })).toMatchObject({ ok: false, outcome: "not-allowed" });
  expect(await deny(loom, approval, { principal: CLERK, reason: "No." })).toMatchObject({ outcome: "not-allowed" });
  expect(await pendingApprovals(loom)).toEqual([approval]);
  expect(await asClerk({ amount: "10" })).toMatchObject({ ok: true });
  expect((await result()).history[0].arguments).toEqual({ amount: 10 });
  expect(refunds()).toEqual([10]);
});

test("a denial refuses the selection, and the selector sees why", async () => {
  const { loom, result, refunds, approval } = await parked();
  await expect(deny(loom, approval, { reason: " " })).rejects.toThrow(/needs a reason/);
  expect(await deny(loom, approval, { reason: "Out of warranty." })).toMatchObject({ ok: true, outcome: "denied" });
  expect((await result()).history[0]).toMatchObject({ outcome: "denied", reason: "Out of warranty." });
  expect([refunds(), await states(loom)]).toEqual([[], ["Refused", "Admitted"]]);
});

test("an approval times out, and a late answer is told so", async () => {
  const { state, governor } = desk();
  const { loom, result } = await start({ governor, selector: script("refund"), approvalTimeout: 20 });
  expect(outcomes(await result())).toEqual(["approval-timed-out", "executed"]);
  const [{ selection_id: selectionId }] = (await readRunRecord(loom, "run")).selections();
  expect(await approve(loom, { executionId: "run", selectionId })).toMatchObject({ ok: false, outcome: "timed-out" });
  expect([state.effects.length, await states(loom)]).toEqual([1, ["Refused", "Admitted"]]);
});

test.each([
  ["moves", "stale-revision", (state) => state.revision++],
  ["withdraws the action", "not-in-frontier", (state) => Object.assign(state, { actions: [close] })],
])("a case that %s during the wait refuses the selection", async (_, outcome, change) => {
  const { loom, result, state, refunds, approval } = await parked();
  change(state);
  expect(await approve(loom, approval)).toMatchObject({ ok: false, outcome: "stale" });
  expect(outcomes(await result())).toEqual([outcome, "executed"]);
  expect([refunds(), await states(loom)]).toEqual([[], ["Refused", "Admitted"]]);
});

test("one approval does not cover the same action selected again", async () => {
  const { loom, refunds, approval } = await parked({ selector: script("refund", "refund") });
  await Promise.all([approve(loom, approval), approve(loom, approval)]);
  const second = await nextApproval(loom);
  expect(second.selectionId).not.toBe(approval.selectionId);
  expect(await approve(loom, approval)).toMatchObject({ outcome: "already-answered" });
  expect([refunds(), await pendingApprovals(loom)]).toEqual([[25], [second]]);
});

describe.each(STORE_KINDS)("on %s", (kind) => {
  test("two simultaneous approvals give one effect, and the loser is told who won", async () => {
    const store = await freshStore(kind);
    const { result, refunds, approval } = await parked({}, { store });
    const desks = await Promise.all([open({ store, worker: false }), open({ store, worker: false })]);
    const answers = await Promise.all(
      desks.map((loom, i) =>
        approve(loom, approval, { principal: { ...MANAGER, id: `m${i}` }, arguments: { amount: `${i}` } }),
      ),
    );
    const winner = answers.findIndex(({ ok }) => ok);
    expect(answers[1 - winner]).toMatchObject({ ok: false, outcome: "already-answered", by: { id: `m${winner}` } });
    await result();
    expect(refunds()).toEqual([winner]);
  });

  test("an answer given after the deadline does not count, though no worker was there to see it pass", async () => {
    const store = await freshStore(kind);
    const { loom, flow, refunds, approval } = await parked({ approvalTimeout: 1_500 }, { store });
    await loom.close();
    await expect.poll(() => Date.now()).toBeGreaterThan(approval.expiresAt + 50);
    await approve(await open({ store, worker: false }), approval, { wait: 0 });
    const result = await (await open({ store, flows: [flow] })).result("run");
    expect([outcomes(result), refunds()]).toEqual([["approval-timed-out", "executed"], []]);
  });

  test("an answer given while no worker runs is kept for the next", async () => {
    const store = await freshStore(kind);
    const { loom, flow, refunds, approval } = await parked({}, { store });
    await loom.close();
    expect(await approve(await open({ store, worker: false }), approval, { wait: 0 })).toMatchObject({
      ok: false,
      outcome: "queued",
    });
    await (await open({ store, flows: [flow] })).result("run");
    expect(refunds()).toEqual([25]);
  });
});

test("only true grants, and a governor that throws leaves the approval open", async () => {
  const mayApprove = (sender) => (sender.id === "manager" ? true : "no");
  const { loom, approval } = await parked({ governor: { mayApprove }, reads: { retry: { attempts: 1 } } });
  expect(await approve(loom, approval)).toMatchObject({ ok: false, outcome: "check-failed" });
  expect(await approve(loom, approval, { principal: CLERK })).toMatchObject({ outcome: "not-allowed" });
  await loom.signal("run", `approval:${approval.selectionId}`, "yes");
  expect(await approve(loom, approval, { principal: MANAGER })).toMatchObject({ ok: true });
});

test("an unknown selection or a cancelled run has nothing pending", async () => {
  const { loom, approval } = await parked();
  expect(await approve(loom, { ...approval, selectionId: "7" })).toMatchObject({ outcome: "not-pending" });
  await loom.cancel("run");
  await expect.poll(() => pendingApprovals(loom)).toEqual([]);
  expect(await approve(loom, approval)).toMatchObject({
    outcome: "not-pending",
    message: expect.stringMatching(/cancelled/),
  });
});

test("another tenant neither sees nor answers an approval", async () => {
  const access = executionAccessPolicy({ rules: { read: "tenant", signal: "tenant" } });
  const { loom, approval } = await parked({}, { access }, { principal: CLERK });
  const principal = { id: "manager", tenant: "rival" };
  expect(await pendingApprovals(loom, { principal })).toEqual([]);
  await expect(approve(loom, approval, { principal })).rejects.toMatchObject({ code: "EXECUTION_DENIED" });
  await expect(readRunRecord(loom, "run", { principal })).rejects.toMatchObject({ code: "EXECUTION_DENIED" });
  expect(await pendingApprovals(loom, { principal: MANAGER })).toEqual([approval]);
});

test("the list covers more executions than one page, and can be narrowed", async () => {
  const { loom, flow } = await parked();
  await Promise.all(Array.from({ length: 230 }, () => loom.start(flow, undefined)));
  await expect.poll(async () => (await pendingApprovals(loom)).length).toBe(231);
  expect(await pendingApprovals(loom, { limit: 3 })).toHaveLength(3);
  expect(await pendingApprovals(loom, { executionId: "run" })).toHaveLength(1);
  expect(await pendingApprovals(loom, { flow: "other" })).toEqual([]);
});
