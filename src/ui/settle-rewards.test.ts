import { describe, expect, test, vi } from "vitest";
import { defineFlow, ExecutionDeniedError, executionAccessPolicy, OutcomeRefusedError } from "../index.ts";
import {
  ada,
  bob,
  cast,
  click,
  exposure,
  first,
  memoryLedger,
  outcome,
  rate,
  second,
  testLoom,
} from "./host.fixture.ts";
import { defaultReward, eventStoreLineageStore, settleRewards } from "./index.ts";
import { specHash } from "./vote-ledger.ts";

const DAY = 86_400_000;
const pipeline = { id: "rewards", tenant: "acme" };
const turn = defineFlow("turn", async (ctx, waits) => {
  await ctx.decide("variant", () => "tabs");
  if (waits) await ctx.waitFor("done");
});
/** Ada scores (1 + 2 * 0.75 + 3) / 6, and Bob 0. */
const SCORE = 5.5 / 12;

async function setUp({ access, waits = false } = {}) {
  const loom = await testLoom({ flows: [turn], access });
  await loom.start(turn, waits, { id: "turn-1", principal: ada });
  await loom.run(turn, false, { id: "turn-2", principal: ada });
  const log = eventStoreLineageStore(loom.store);
  const ledger = memoryLedger({ log });
  await cast(ledger, ada, [exposure("a"), click("a"), rate(4), outcome("approved")]);
  await cast(ledger, bob, [exposure("a")]);
  const defaults = {
    ledger,
    runtime: loom,
    decisions: [first],
    rewardId: "r",
    closeId: "end",
    authorize: () => ({ system: true }),
  };
  const settle = (options) => settleRewards({ ...defaults, ...options });
  const outcomes = async () => {
    const found = [];
    for await (const event of loom.events({ types: ["outcome.recorded"], system: true })) found.push(event);
    return found;
  };
  return { loom, log, ledger, settle, outcomes };
}
const down = { recordOutcome: () => Promise.reject(new Error("down")) };

test("records one reward a decision under its key, and 0 for one that drew no vote", async () => {
  const { ledger, settle, outcomes } = await setUp();
  const key = `ui:r:end:${specHash(ledger.spec)}`;
  expect((await settle({ decisions: [first, second, first] })).recorded).toHaveLength(2);
  expect(await cast(ledger, ada, [rate(1)])).toBe("closed");
  expect(await settle()).toMatchObject({ recorded: [], alreadySettled: [{ decision: first, status: "recorded" }] });
  expect(await outcomes()).toMatchObject([
    { ...first, key, score: expect.closeTo(SCORE, 12) },
    { ...second, key, score: 0 },
  ]);
});

test("two settlers at once, with other close ids and caps, record the same thing once", async () => {
  const { log, settle, outcomes } = await setUp();
  const [one, two] = await Promise.all([
    settle(),
    settle({ ledger: memoryLedger({ log, maxViewers: 1 }), closeId: "ttl" }),
  ]);
  expect([...one.refused, ...two.refused, ...one.deferred, ...two.deferred]).toEqual([]);
  for (const recorded of two.recorded) expect(recorded).toEqual(one.recorded[0]);
  expect(await outcomes()).toMatchObject([
    { key: expect.stringContaining("ui:r:end:"), score: expect.closeTo(SCORE, 12) },
  ]);
});

test("a settler that died after recording is finished by the next", async () => {
  const { ledger, log, settle, outcomes } = await setUp();
  vi.spyOn(ledger, "markSettled").mockRejectedValue(new Error("killed"));
  expect((await settle()).deferred).toMatchObject([{ reason: "failed" }]);
  expect((await settle({ ledger: memoryLedger({ log }), closeId: "later" })).recorded).toHaveLength(1);
  expect(await outcomes()).toHaveLength(1);
});

describe("another reward for a closed decision", () => {
  test.each([{ reward: defaultReward({ outcome: 5 }) }, { rewardId: "other" }, { reward: () => 1 }])(
    "is refused before and after the first is recorded (%#)",
    async (other) => {
      const { settle, outcomes } = await setUp();
      const refusal = { refused: [{ decision: first, error: expect.any(OutcomeRefusedError) }] };
      await settle({ runtime: down });
      expect(await settle(other)).toMatchObject(refusal);
      expect((await settle()).recorded).toHaveLength(1);
      expect(await settle(other)).toMatchObject(refusal);
      expect(await outcomes()).toMatchObject([{ score: expect.closeTo(SCORE, 12) }]);
    },
  );

  test("is refused by its score when both are custom functions", async () => {
    const { ledger, settle, outcomes } = await setUp();
    await settle({ reward: () => 0.25 });
    expect((await settle({ reward: () => 0.25 })).alreadySettled).toHaveLength(1);
    expect((await settle({ reward: () => 0.75 })).refused).toHaveLength(1);
    vi.spyOn(ledger, "markSettled").mockResolvedValueOnce(false);
    await settle({ decisions: [second], reward: () => 0.25 });
    expect((await settle({ decisions: [second], reward: () => 0.75 })).refused[0].error).toBeInstanceOf(
      OutcomeRefusedError,
    );
    expect((await outcomes()).map(({ score }) => score)).toEqual([0.25, 0.25]);
  });
});

test("a score outside 0 to 1 is refused, and can be mended", async () => {
  const { settle } = await setUp();
  for (const score of [2, -1, Number.NaN]) expect((await settle({ reward: () => score })).refused).toHaveLength(1);
  expect((await settle({ reward: () => 1 })).recorded).toHaveLength(1);
});

describe("the principal", () => {
  test("is refused for good under the default rule unless it is the owner", async () => {
    const { settle, outcomes } = await setUp();
    expect((await settle({ authorize: () => pipeline })).refused[0].error).toBeInstanceOf(ExecutionDeniedError);
    expect((await settle()).alreadySettled).toEqual([{ decision: first, status: "refused" }]);
    await settle({ decisions: [second], authorize: () => ({ principal: ada }) });
    expect(await outcomes()).toMatchObject([{ ...second, by: ada }]);
  });

  test("may be a pipeline that is granted annotate for its tenant, or the system", async () => {
    const { settle, outcomes } = await setUp({
      access: executionAccessPolicy({ rules: { annotate: "tenant" }, strict: true }),
    });
    await settle({
      decisions: [first, second],
      authorize: async (ref) => (ref === first ? pipeline : { system: true }),
    });
    expect((await outcomes()).map(({ by }) => by)).toEqual([pipeline, "host"]);
  });

  test("is never the host by omission", async () => {
    const { settle, outcomes } = await setUp();
    expect((await settle({ authorize: () => undefined })).deferred[0].error.message).toMatch(/Return a principal/);
    expect(await outcomes()).toEqual([]);
  });
});

describe("an execution that is still running", () => {
  test("is deferred however often, and settled once it ends", async () => {
    const { loom, settle } = await setUp({ waits: true });
    for (let i = 0; i < 3; i++)
      expect((await settle({ maxAttempts: 1 })).deferred).toMatchObject([{ reason: "not-terminal" }]);
    await loom.signal("turn-1", "done");
    await loom.result("turn-1");
    expect((await settle()).recorded).toMatchObject([{ score: expect.closeTo(SCORE, 12) }]);
  });

  test("is abandoned 7 days after the claim, by any replica", async () => {
    const { log, settle } = await setUp({ waits: true });
    const at = (now) => settle({ ledger: memoryLedger({ log }), clock: () => now });
    await at(DAY);
    expect((await at(8 * DAY)).deferred).toHaveLength(1);
    expect((await at(8 * DAY + 1)).abandoned).toMatchObject([{ decision: first, reason: "not-terminal" }]);
    expect((await at(9 * DAY)).alreadySettled).toEqual([{ decision: first, status: "abandoned" }]);
  });
});

test("any other failure is tried 5 times in a process, and then abandoned", async () => {
  const { log, settle } = await setUp();
  for (let i = 0; i < 4; i++) expect((await settle({ runtime: down })).deferred).toMatchObject([{ reason: "failed" }]);
  expect((await settle({ runtime: down, ledger: memoryLedger({ log }) })).deferred).toHaveLength(1);
  expect((await settle({ runtime: down })).abandoned).toMatchObject([{ reason: "failed", error: new Error("down") }]);
});

test("a decision that its execution never made is refused for good", async () => {
  const { settle } = await setUp();
  const decisions = [{ ...first, decisionId: "typo" }];
  expect((await settle({ decisions })).refused[0].error).toBeInstanceOf(OutcomeRefusedError);
  expect((await settle({ decisions })).alreadySettled).toHaveLength(1);
});

test("a contended decision is deferred, and the rest are settled", async () => {
  const { log, settle } = await setUp();
  const jammed = {
    ...log,
    append: async (stream, ...rest) => !stream.includes("turn-1") && log.append(stream, ...rest),
  };
  const result = await settle({
    ledger: memoryLedger({ log: jammed, backoff: async () => {} }),
    decisions: [first, second],
  });
  expect(result).toMatchObject({
    deferred: [{ decision: first, reason: "contended" }],
    recorded: [{ decision: second }],
  });
});

test.each([
  { rewardId: "a:b" },
  { closeId: undefined },
  { authorize: undefined },
  { reward: defaultReward },
  { maxAttempts: 0 },
])("a bad option is refused before anything is closed (%#)", async (bad) => {
  const { ledger, settle } = await setUp();
  await expect(settle(bad)).rejects.toThrow(Object.keys(bad)[0]);
  expect(await cast(ledger, ada, [rate(1)])).toBe("accepted");
});
