import { describe, expect, test } from "vitest";
import {
  ada,
  bob,
  cast,
  click,
  dwell,
  exposure,
  first,
  memoryLedger,
  outcome,
  rate,
  restricted,
  viewerOf,
} from "./host.fixture.ts";
import { defaultReward } from "./index.ts";
import { VoteFold } from "./vote-fold.ts";

/** Each vote is a viewer followed by their signals. */
async function summaryOf(votes, options) {
  const ledger = memoryLedger(options);
  await Promise.all(votes.map(([viewer, ...signals]) => cast(ledger, viewer, signals)));
  return ledger.summary(first);
}
const own = (...signals) => summaryOf([[ada, ...signals]]);

describe("one viewer's vote", () => {
  test.each([
    ["a click", click("a"), 0.5],
    ["a hundred clicks", click("a", 100), 0.5],
    ["an expand", { ...click("a"), action: "expand" }, 0.5],
    ["a dwell of 5 s", dwell("a", 2), 0.5],
    ["a dwell of 30 s", dwell("a", 3), 0.5],
    ["a dwell under 5 s", dwell("a", 1), 0],
    ["a click on a node not exposed", click("c"), 0],
  ])("engagement is engaged over exposed nodes: %s", async (_, signal, engagement) => {
    expect(await own(exposure("a"), exposure("b"), signal, signal, exposure("a"))).toMatchObject({
      viewers: 1,
      engagement,
    });
  });

  test("an engagement or a node's rating counts only after the same viewer's exposure", async () => {
    const early = await summaryOf([
      [bob, exposure("a")],
      [ada, click("a"), rate(5, "a"), exposure("a")],
    ]);
    expect([early.engagement, early.rating]).toEqual([0, undefined]);
    const later = await summaryOf([
      [ada, exposure("a")],
      [ada, click("a"), rate(5, "a")],
    ]);
    expect([later.engagement, later.rating]).toEqual([1, 1]);
  });

  test.each([1, 2, 3, 4, 5])("the latest rating counts, and %i scores (n - 1) / 4", async (n) => {
    expect((await own(rate(3), rate(n))).rating).toBe((n - 1) / 4);
  });

  test("a replayed batch cannot bring an old rating back, but another viewer may use its id", async () => {
    const ledger = memoryLedger();
    for (const [id, rating] of [
      ["old", 1],
      ["new", 5],
      ["old", 1],
    ])
      await ledger.vote(first, ada, id, [rate(rating)]);
    expect((await ledger.summary(first)).rating).toBe(1);
    await ledger.vote(first, bob, "old", [rate(1)]);
    expect((await ledger.summary(first)).rating).toBe(0.5);
  });

  test("outcomes count by registered name, the latest word on each, and silence fails", async () => {
    const votes = [
      [ada, outcome("paid", false), outcome("paid"), outcome("paid"), outcome("minted")],
      [bob, exposure("a")],
    ];
    const summary = await summaryOf(votes, { outcomes: ["paid", "shared"] });
    expect([summary.outcomes, summary.outcomeRate]).toEqual([{ paid: 0.5, shared: 0 }, 0.25]);
  });

  test("all restricted nodes are one pseudo node", async () => {
    const aliases = ["r1", "r2", "r3"].flatMap((alias) => [restricted(exposure(alias)), restricted(click(alias))]);
    expect((await own(exposure("a"), ...aliases)).engagement).toBe(0.5);
  });

  test("64 nodes count", async () => {
    const nodes = Array.from({ length: 70 }, (_, i) => exposure(`n${i}`));
    expect((await own(...nodes, click("n63"), click("n64"))).engagement).toBe(1 / 64);
  });

  test("128 batches count, even in a log that holds more", () => {
    const fold = new VoteFold(memoryLedger().spec);
    for (let i = 1; i <= 129; i++) {
      fold.add({ type: "vote", viewerKey: "k", batch: `b${i}`, marks: [["rated", i === 128 ? 5 : 1]] });
    }
    expect(fold.summary().rating).toBe(1);
  });
});

test("100,000 viewers count, and the rest overflow in log order", () => {
  const fold = new VoteFold(memoryLedger().spec);
  const vote = (i, batch) =>
    fold.add({ type: "vote", viewerKey: `k${i}`, batch, marks: [["rated", i < 100_000 ? 5 : 1]] });
  for (let i = 0; i < 100_002; i++) vote(i, "one");
  vote(100_001, "two");
  expect(fold.summary()).toMatchObject({ viewers: 100_000, overflowViewers: 2, rating: 1 });
});

test("votes after the first claim are not folded", () => {
  const fold = new VoteFold(memoryLedger().spec);
  const vote = (viewerKey) => ({ type: "vote", viewerKey, batch: "b", marks: [] });
  for (const entry of [vote("a"), { type: "claim" }, vote("b"), { type: "claim" }]) fold.add(entry);
  expect(fold.summary().viewers).toBe(1);
});

describe("defaultReward", () => {
  const half = [exposure("a"), exposure("b"), click("a")];

  test("weighs engagement, rating and outcome 1, 2 and 3", async () => {
    const summary = await own(...half, rate(4), outcome("approved"));
    expect(defaultReward()(summary)).toBeCloseTo((0.5 + 2 * 0.75 + 3) / 6, 12);
    expect(defaultReward({ outcome: 5 })(summary)).toBeCloseTo((0.5 + 2 * 0.75 + 5) / 8, 12);
  });

  test("leaves out a rating that nobody gave, and nothing else", async () => {
    expect(defaultReward()(await own(...half))).toBe(0.5 / 4);
    expect(defaultReward()(await own(rate(5)))).toBe(2 / 6);
  });

  test("is 0 for a decision that drew no vote", async () => {
    expect(defaultReward()(await summaryOf([]))).toBe(0);
  });

  test("has no outcome term when no outcome is registered", async () => {
    expect(defaultReward()(await summaryOf([[ada, ...half]], { outcomes: [] }))).toBe(0.5);
  });

  test("gives a lone rater their own share and no more", async () => {
    const silent = Array.from({ length: 9 }, (_, i) => [viewerOf(i), exposure("a")]);
    expect(defaultReward()(await summaryOf([...silent, [ada, rate(5)]]))).toBeCloseTo(2 / 6 / 10, 12);
  });

  test.each([{ rating: -1 }, { outcome: Number.NaN }, { outcomes: 5 }, { engagement: 0, rating: 0, outcome: 0 }])(
    "refuses the weights %j",
    (weights) => expect(() => defaultReward(weights)).toThrow(/weight/),
  );
});
