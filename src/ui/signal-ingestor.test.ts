import { describe, expect, test, vi } from "vitest";
import {
  ada,
  batchOf,
  bob,
  click,
  exposure,
  first,
  outcome,
  rate,
  reasons,
  restricted,
  second,
  testHost,
  view,
  viewerOf,
} from "./host.fixture.ts";
import { InMemoryVoteLog, SignalIngestor } from "./index.ts";

const many = (length) => Array(length).fill(exposure("a"));

describe("credit", () => {
  test("a node's signal credits that node's decision alone", async () => {
    const { send, ledger } = await testHost();
    expect(await send([exposure("a"), click("a"), rate(5, "a")])).toEqual({ accepted: 3, rejected: [] });
    expect(await ledger.summary(first)).toMatchObject({ viewers: 1, engagement: 1, rating: 1 });
    expect((await ledger.summary(second)).viewers).toBe(0);
  });

  test("a surface rating, an outcome and restricted nodes credit every decision of the version", async () => {
    const { send, ledger } = await testHost();
    expect(
      (await send([rate(3), outcome("approved"), restricted(exposure("r1")), restricted(click("r2"))])).accepted,
    ).toBe(4);
    for (const decision of [first, second]) {
      expect(await ledger.summary(decision)).toMatchObject({ engagement: 1, rating: 0.5, outcomeRate: 1 });
    }
  });

  test("the viewer is the session's, whatever the payload says", async () => {
    const { send, ledger } = await testHost();
    await send([rate(1)], ada, { viewerId: "one" });
    await send([rate(5)], ada, { viewerId: "two" });
    expect(await ledger.summary(first)).toMatchObject({ viewers: 1, rating: 1 });
    expect(reasons(await send([rate(5)], bob, { viewerId: "ada" }))).toEqual(["unexposed"]);
  });

  test("the audience reaches visibleTo and the exposure check", async () => {
    const [visibleTo, check] = [vi.fn(async () => ["a"]), vi.fn(() => new Set(["a"]))];
    const { ingestor } = await testHost({ links: { visibleTo }, exposure: check });
    expect((await ingestor.ingest({ viewer: ada, raw: batchOf(many(1)), audience: "broadcast" })).accepted).toBe(1);
    expect(visibleTo).toHaveBeenCalledExactlyOnceWith(ada, "broadcast", view);
    expect(check).toHaveBeenCalledExactlyOnceWith({ viewer: ada, view, audience: "broadcast" });
  });
});

describe("checks", () => {
  test("each bad signal is refused by its place, and the good ones count", async () => {
    const { send } = await testHost();
    const signals = [
      exposure("a"),
      exposure("unlisted"),
      exposure("secret"),
      exposure("constructor"),
      restricted(exposure("a")),
      exposure("b"),
      outcome("minted"),
    ];
    const expected = ["unknown-node", "unknown-node", "unknown-node", "not-restricted", "unexposed", "unknown-outcome"];
    expect(await send(signals)).toEqual({
      accepted: 1,
      rejected: expected.map((reason, i) => ({ reason, signal: i + 1 })),
    });
  });

  test("come in order: cost, shape, view, node, exposure, outcome names", async () => {
    const { send } = await testHost({ rateLimit: 5 });
    const elsewhere = { view: { ...view, versionHash: "v9" } };
    expect(reasons(await send([exposure("secret")], bob, { ...elsewhere, v: 2 }))).toEqual(["malformed"]);
    expect(reasons(await send([exposure("secret")], bob, elsewhere))).toEqual(["unknown-view"]);
    expect(reasons(await send([exposure("secret"), outcome("minted"), restricted(exposure("r"))], bob))).toEqual([
      "unknown-node",
      "unexposed",
      "unexposed",
    ]);
    expect(reasons(await send([exposure("secret")], bob, { ...elsewhere, v: 2 }))).toEqual(["rate-limited"]);
  });

  test("an erased viewer saw nothing", async () => {
    const { send, seenLog } = await testHost();
    await seenLog.erase(ada);
    expect(reasons(await send([exposure("a"), rate(5)]))).toEqual(["unexposed", "unexposed"]);
  });

  test("exposure is required, and client-claimed stops only engagement with what was never claimed", async () => {
    const { send, links, ledger } = await testHost({ exposure: "client-claimed" });
    expect(() => new SignalIngestor({ links, ledger })).toThrow(/needs exposure/);
    await send([exposure("a"), click("b")], viewerOf("stranger"));
    expect(await ledger.summary(first)).toMatchObject({ viewers: 1, engagement: 0 });
  });

  test("the ledger's refusal names its decision, and spares the others", async () => {
    const { send, ledger } = await testHost();
    await ledger.close(first, { closeId: "end", rewardId: "r" });
    expect(await send([exposure("a"), exposure("c")])).toEqual({
      accepted: 1,
      rejected: [{ reason: "closed", decision: first }],
    });
  });

  test("a viewer without a tenant is the host's mistake, and throws", async () => {
    await expect((await testHost()).send(many(1), { id: "ada" })).rejects.toThrow(/viewer.tenant/);
  });
});

describe("cost", () => {
  test("a viewer of a tenant gets 512 signals in 60 s", async () => {
    let now = 0;
    const { send } = await testHost({ clock: () => now });
    for (let i = 0; i < 8; i++) expect((await send(many(64))).accepted).toBe(64);
    now = 59_999;
    expect(reasons(await send(many(1)))).toEqual(["rate-limited"]);
    expect(reasons(await send(many(1), viewerOf("ada", "umbra")))).toEqual(["unknown-view"]);
    now = 60_000;
    expect((await send(many(1))).accepted).toBe(1);
  });

  test("a refused call is charged what it claims, and at least 1", async () => {
    const { ingestor, send } = await testHost({ rateLimit: 103 });
    for (const raw of [{ signals: Array(100) }, { signals: [] }, null]) {
      expect(reasons(await ingestor.ingest({ viewer: ada, raw }))).toEqual(["malformed"]);
    }
    expect((await send(many(1))).accepted).toBe(1);
    expect(reasons(await send(many(1)))).toEqual(["rate-limited"]);
  });

  test("an over-budget call is refused whole and not remembered", async () => {
    let now = 0;
    const { send, ledger } = await testHost({ clock: () => now, rateLimit: 3, rateWindowMs: 10 });
    await send([exposure("c"), exposure("c")]);
    expect(await send(many(2), ada, { batchId: "again" })).toEqual({
      accepted: 0,
      rejected: [{ reason: "rate-limited" }],
    });
    expect((await ledger.summary(first)).viewers).toBe(0);
    now = 10;
    expect((await send(many(2), ada, { batchId: "again" })).accepted).toBe(2);
  });
});

describe("replays", () => {
  test("are refused for that viewer without touching the store", async () => {
    const { send, store } = await testHost({ exposure: "client-claimed" });
    await send(many(1), ada, { batchId: "same" });
    const append = vi.spyOn(store, "append");
    expect(reasons(await send(many(1), ada, { batchId: "same" }))).toEqual(["replayed"]);
    expect(append).not.toHaveBeenCalled();
    expect((await send(many(1), bob, { batchId: "same" })).accepted).toBe(1);
  });

  test("a batch that was written for only some decisions may be resent", async () => {
    const log = new InMemoryVoteLog();
    const append = log.append.bind(log);
    const jam = vi
      .spyOn(log, "append")
      .mockImplementation(async (stream, ...rest) => !stream.includes("turn-2") && append(stream, ...rest));
    const { send, ledger } = await testHost({ ledger: { log, backoff: async () => {} } });
    expect((await send([rate(5)], ada, { batchId: "same" })).rejected).toEqual([
      { reason: "contended", decision: second },
    ]);
    jam.mockRestore();
    expect(await send([rate(5)], ada, { batchId: "same" })).toEqual({ accepted: 1, rejected: [] });
    expect(await ledger.summary(second)).toEqual(await ledger.summary(first));
  });
});
