import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { freshStore, STORE_KINDS } from "../../test/support/stores.ts";
import {
  ada,
  bob,
  cast,
  click,
  exposure,
  first,
  memoryLedger,
  otherKey,
  outcome,
  pseudonymKey,
  rate,
  second,
  testStore,
  viewerOf,
} from "./host.fixture.ts";
import { eventStoreLineageStore, InMemoryVoteLog } from "./index.ts";
import { markOf, VoteFold } from "./vote-fold.ts";
import { specHash, voteStream } from "./vote-ledger.ts";

const seen = [exposure("a")];
const terms = { closeId: "end", rewardId: "r" };
const crowd = (ledger, length, from = 0) =>
  Promise.all(Array.from({ length }, (_, i) => cast(ledger, viewerOf(from + i), seen)));

test.each(["memory", ...STORE_KINDS])("a vote log appends only at its tip, and reads ranges (%s)", async (kind) => {
  const log =
    kind === "memory" ? new InMemoryVoteLog() : eventStoreLineageStore(await testStore(await freshStore(kind)));
  const [a, b, c] = [
    { type: "vote", at: 1, keyId: "k", viewerKey: "v", batch: "b", marks: [["exposed", "a"]] },
    { type: "claim", at: 2, ...terms },
    { type: "settled", at: 3, status: "abandoned" },
  ];
  expect(await log.read("votes/x")).toEqual([]);
  expect([await log.append("votes/x", 1, [a]), await log.append("votes/x", 0, [a, b])]).toEqual([false, true]);
  expect([await log.append("votes/x", 1, [c]), await log.append("votes/x", 2, [c])]).toEqual([false, true]);
  expect(await log.read("votes/x")).toEqual([a, b, c]);
  expect(await log.read("votes/x", { after: 1, limit: 1 })).toEqual([b]);
});

describe("appends", () => {
  test("concurrent votes on a decision share one append, and a process never loses to itself", async () => {
    const log = new InMemoryVoteLog();
    const [append, read] = [vi.spyOn(log, "append"), vi.spyOn(log, "read")];
    const ledger = memoryLedger({ log });
    expect(new Set(await crowd(ledger, 500))).toEqual(new Set(["accepted"]));
    expect(append).toHaveBeenCalledTimes(1);
    await crowd(ledger, 5000, 500);
    expect(append.mock.settledResults.every(({ value }) => value)).toBe(true);
    expect(read).toHaveBeenCalledTimes(1);
    expect((await ledger.summary(first)).viewers).toBe(5500);
  });

  test("replicas interleave on one durable log, each reading only what it has missed", async () => {
    const log = eventStoreLineageStore(await testStore());
    const [one, two] = [memoryLedger({ log }), memoryLedger({ log })];
    for (let round = 0; round < 5; round++)
      await Promise.all([crowd(one, 10, round * 20), crowd(two, 10, round * 20 + 10)]);
    await cast(one, ada, seen);
    await cast(two, bob, seen);
    const read = vi.spyOn(log, "read");
    await cast(one, ada, seen);
    expect(read.mock.settledResults.map(({ value }) => value.length)).toEqual([1]);
    expect((await two.summary(first)).viewers).toBe(102);
  });

  test("a log that stays contended is a typed answer after 64 attempts, with a pause between them", async () => {
    const log = { append: vi.fn(async () => false), read: async () => [] };
    const backoff = vi.fn(async () => {});
    expect(await cast(memoryLedger({ log, backoff }), ada, seen)).toBe("contended");
    const attempts = log.append.mock.calls.filter(([stream]) => stream === voteStream(first));
    expect([attempts.length, backoff.mock.calls.length]).toEqual([64, 63]);
  });

  test("a replica that is never idle still lets another vote, and close", async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const memory = new InMemoryVoteLog();
    const pause = () => new Promise((resolve) => setTimeout(resolve, 2));
    const overNetwork =
      (call) =>
      async (...args) => {
        await pause();
        return call.apply(memory, args).finally(pause);
      };
    const log = { append: overNetwork(memory.append), read: overNetwork(memory.read) };
    const [busy, other] = [memoryLedger({ log }), memoryLedger({ log })];
    let viewers = 0;
    const stream = setInterval(() => cast(busy, viewerOf(viewers++), seen), 1);
    await vi.advanceTimersByTimeAsync(100);
    const answers = cast(other, ada, seen).then(async (vote) => [vote, await other.close(first, terms)]);
    await vi.advanceTimersByTimeAsync(5_000);
    clearInterval(stream);
    expect(await answers).toMatchObject(["accepted", { claim: terms }]);
  });

  test("an append whose acknowledgement was lost counts once when it is resent", async () => {
    const log = new InMemoryVoteLog();
    const append = log.append.bind(log);
    vi.spyOn(log, "append").mockImplementationOnce((...call) =>
      append(...call).then(() => Promise.reject(new Error("lost"))),
    );
    const ledger = memoryLedger({ log });
    await expect(ledger.vote(first, ada, "old", [rate(1)])).rejects.toThrow("lost");
    await ledger.vote(first, ada, "new", [rate(5)]);
    expect(await ledger.vote(first, ada, "old", [rate(1)])).toBe("accepted");
    expect(await ledger.summary(first)).toMatchObject({ viewers: 1, rating: 1 });
  });

  test("a vote that lands after a claim is closed, in the same append or on a replica that has not heard", async () => {
    const log = new InMemoryVoteLog();
    const [one, two] = [memoryLedger({ log }), memoryLedger({ log })];
    await cast(two, ada, seen);
    const [before, , after] = await Promise.all([
      cast(one, bob, seen),
      one.close(first, terms),
      cast(one, viewerOf(1), seen),
    ]);
    expect([before, after, await cast(two, viewerOf(2), seen)]).toEqual(["accepted", "closed", "closed"]);
    expect((await two.summary(first)).viewers).toBe(2);
    expect(await cast(two, ada, seen, second)).toBe("accepted");
  });

  test("state is cached for 1,024 decisions, and rebuilt from the log for the rest", async () => {
    const log = new InMemoryVoteLog();
    const ledger = memoryLedger({ log, maxBatchesPerViewer: 1 });
    const decision = (i) => ({ executionId: `turn-${i}`, decisionId: "variant" });
    for (let i = 0; i <= 1024; i++) await cast(ledger, ada, seen, decision(i));
    const read = vi.spyOn(log, "read");
    expect([await cast(ledger, ada, seen, decision(1)), read.mock.calls.length]).toEqual(["viewer-capacity", 0]);
    expect([await cast(ledger, ada, seen, decision(0)), read.mock.calls.length]).toEqual(["viewer-capacity", 1]);
  });
});

test("cachedDecisions sets how many decisions are remembered", async () => {
  const log = new InMemoryVoteLog();
  const read = vi.spyOn(log, "read");
  const ledger = memoryLedger({ log, cachedDecisions: 1 });
  for (const decision of [first, first, second, first]) await cast(ledger, ada, seen, decision);
  expect(read).toHaveBeenCalledTimes(3);
});

test("the cache is bounded by viewers too, yet keeps a decision that alone outgrows it", async () => {
  const log = new InMemoryVoteLog();
  const read = vi.spyOn(log, "read");
  const ledger = memoryLedger({ log, cachedViewers: 10 });
  await crowd(ledger, 50);
  await cast(ledger, ada, seen);
  expect(read).toHaveBeenCalledTimes(1);
  for (const executionId of ["x", "y", "z"]) await cast(ledger, ada, seen, { ...first, executionId });
  await cast(ledger, ada, seen);
  expect(read).toHaveBeenCalledTimes(5);
});

describe("budgets", () => {
  test("a viewer gets 128 votes, which a restart does not reset, and others are unaffected", async () => {
    const log = new InMemoryVoteLog();
    const ledger = memoryLedger({ log });
    const results = await Promise.all(Array.from({ length: 129 }, (_, i) => cast(ledger, ada, [rate(1 + (i % 2))])));
    expect(results).toEqual([...Array(128).fill("accepted"), "viewer-capacity"]);
    const restarted = memoryLedger({ log });
    expect([await cast(restarted, ada, [rate(5)]), await cast(restarted, bob, seen)]).toEqual([
      "viewer-capacity",
      "accepted",
    ]);
  });

  test.each([
    ["the same page", () => [exposure("a"), click("a")]],
    ["the same page and outcome", () => [exposure("a"), outcome("approved")]],
    ["a feed of ever new nodes", (visit) => [exposure(`post-${visit}`)]],
  ])("300 visits to %s leave room for a rating, on any replica", async (_, signalsOf) => {
    const log = new InMemoryVoteLog();
    const replicas = [memoryLedger({ log }), memoryLedger({ log })];
    for (let visit = 0; visit < 300; visit++) await cast(replicas[visit % 2], ada, signalsOf(visit));
    expect(await cast(memoryLedger({ log }), ada, [rate(4)])).toBe("accepted");
    expect((await replicas[0].summary(first)).rating).toBe(0.75);
  });

  test("the last 16 of a viewer's votes are for ratings and outcomes", async () => {
    const ledger = memoryLedger();
    const results = await Promise.all(Array.from({ length: 113 }, (_, i) => cast(ledger, ada, [exposure(`n${i}`)])));
    expect(results).toEqual([...Array(112).fill("accepted"), "viewer-capacity"]);
    expect(await cast(ledger, ada, [outcome("approved")])).toBe("accepted");
  });

  test("leaving out repeats never changes a summary, whatever other replicas and resends do", async () => {
    const node = fc.constantFrom("a", "b", "c");
    const rating = fc.constantFrom(1, 5);
    const signal = fc.oneof(
      node.map(exposure),
      node.map((id) => click(id)),
      fc.tuple(rating, fc.option(node, { nil: undefined })).map((args) => rate(...args)),
      fc.boolean().map((success) => outcome("approved", success)),
    );
    const signals = fc.array(signal, { minLength: 1, maxLength: 2 });
    const sends = fc.array(fc.tuple(fc.nat(1), signals, fc.option(fc.nat(), { freq: 2 })), {
      maxLength: 60,
      size: "max",
    });
    await fc.assert(
      fc.asyncProperty(sends, async (batches) => {
        const log = new InMemoryVoteLog();
        const replicas = [0, 1].map(() => memoryLedger({ log, maxNodesPerViewer: 2 }));
        const everything = new VoteFold(replicas[0].spec);
        const stored = [];
        const send = async (replica, batch, signals) => {
          await replicas[replica].vote(first, ada, batch, signals);
          everything.add({ type: "vote", viewerKey: "ada", batch, marks: signals.map(markOf) });
          expect(await replicas[replica].summary(first)).toEqual(everything.summary());
        };
        for (let i = 0; i < 32; i++) await send(0, `early-${i}`, [rate(3)]);
        for (const [i, [replica, signals, resend]] of batches.entries()) {
          const { length } = await log.read(voteStream(first));
          const [batch, said] = (resend !== null && stored[resend % stored.length]) || [`late-${i}`, signals];
          await send(replica, batch, said);
          if ((await log.read(voteStream(first))).length > length) stored.push([batch, said]);
        }
      }),
      { seed: 4, numRuns: 60 },
    );
  });

  test("the last quarter of a log is for first votes, and a full log refuses rather than forgets", async () => {
    const ledger = memoryLedger({ maxEntriesPerDecision: 8 });
    for (let i = 0; i < 6; i++) expect(await cast(ledger, ada, seen)).toBe("accepted");
    expect(await cast(ledger, ada, seen)).toBe("viewer-capacity");
    expect(await crowd(ledger, 3)).toEqual(["accepted", "accepted", "capacity"]);
    expect(await ledger.close(first, terms)).toMatchObject({ claim: terms });
    expect((await ledger.summary(first)).viewers).toBe(3);
  });
});

describe("rotating the key", () => {
  test("an open decision stays under the key it began with, and a new one takes the new key", async () => {
    const log = new InMemoryVoteLog();
    await cast(memoryLedger({ log }), ada, [rate(1)]);
    const rotated = memoryLedger({ log, pseudonymKey: otherKey, previousKeys: [pseudonymKey] });
    await cast(rotated, ada, [rate(5)]);
    await cast(rotated, ada, seen, second);
    expect(await rotated.summary(first)).toMatchObject({ viewers: 1, rating: 1 });
    const [[old], [fresh]] = [await log.read(voteStream(first)), await log.read(voteStream(second))];
    expect(fresh.viewerKey).not.toBe(old.viewerKey);
  });

  test("without the old key a vote is refused, and the decision can still close", async () => {
    const log = new InMemoryVoteLog();
    await cast(memoryLedger({ log }), ada, seen);
    const rotated = memoryLedger({ log, pseudonymKey: otherKey });
    expect(await cast(rotated, ada, seen)).toBe("unknown-key");
    expect(await rotated.close(first, terms)).toMatchObject({ claim: terms });
    expect((await rotated.summary(first)).viewers).toBe(1);
  });
});

test("a closed decision's summary is the same for a reader with other outcomes and caps", async () => {
  const log = new InMemoryVoteLog();
  const ledger = memoryLedger({ log });
  await crowd(ledger, 3);
  await ledger.close(first, terms);
  expect(await memoryLedger({ log, maxViewers: 1, outcomes: ["new"] }).summary(first)).toEqual(
    await ledger.summary(first),
  );
});

test("specHash covers the outcome names and caps alone", () => {
  const hashOf = (options) => specHash(memoryLedger(options).spec);
  expect(hashOf({ outcomes: ["b", "a"], pseudonymKey: otherKey })).toBe(hashOf({ outcomes: ["a", "b"] }));
  const changes = [{}, { outcomes: ["a"] }, { maxViewers: 5 }, { maxNodesPerViewer: 5 }, { maxBatchesPerViewer: 5 }];
  expect(new Set(changes.map(hashOf)).size).toBe(5);
});

test("refuses options that it cannot use", async () => {
  const store = await testStore();
  expect(() => memoryLedger({ log: store })).toThrow(/eventStoreLineageStore/);
  expect(() => memoryLedger({ maxViewers: 0 })).toThrow(/maxViewers/);
  expect(() => memoryLedger({ outcomes: ["task approved"] })).toThrow(/outcomes/);
});
