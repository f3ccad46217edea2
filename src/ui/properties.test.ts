import fc from "fast-check";
import { expect, test } from "vitest";
import {
  ada,
  batchOf,
  click,
  dump,
  dwell,
  exposure,
  first,
  outcome,
  post,
  pseudonymKey,
  rate,
  restricted,
  second,
  testHost,
  testLoom,
  view,
  viewerOf,
} from "./host.fixture.ts";
import { defaultReward, experiment, InMemoryVoteLog, SignalIngestor, signalHandler, VoteLedger } from "./index.ts";

const rating = fc.integer({ min: 1, max: 5 });
const about = (node) =>
  fc.oneof(
    node.map(exposure),
    fc.tuple(node, fc.integer({ min: 1, max: 100 })).map((args) => click(...args)),
    fc.tuple(node, fc.integer({ min: 0, max: 3 })).map((args) => dwell(...args)),
    fc.tuple(rating, node).map((args) => rate(...args)),
  );
const signal = fc.oneof(
  { weight: 3, arbitrary: about(fc.constantFrom("a", "b", "c", "secret", "nowhere")) },
  about(fc.constantFrom("r1", "r2", "a")).map(restricted),
  rating.map((n) => rate(n)),
  fc.tuple(fc.constantFrom("approved", "minted"), fc.boolean()).map((args) => outcome(...args)),
);
const signals = fc.array(signal, { minLength: 1, maxLength: 12 });

test("no sequence of batches from one viewer moves a reward by more than that viewer's share", async () => {
  const { links } = await testHost();
  const weight = fc.integer({ min: 0, max: 9 });
  const weights = fc
    .record({ engagement: weight, rating: weight, outcome: weight })
    .filter((w) => w.engagement + w.rating + w.outcome > 0);
  const batches = fc.array(fc.record({ signals, batchId: fc.constantFrom("1", "2", "3", "4", "5"), at: fc.nat(30) }), {
    maxLength: 12,
  });

  async function rewards(reward, crowd, own, maxViewers) {
    const ledger = new VoteLedger({ log: new InMemoryVoteLog(), pseudonymKey, outcomes: ["approved"], maxViewers });
    const ingestor = new SignalIngestor({ links, ledger, exposure: "client-claimed" });
    const calls = crowd.map((sent, i) => ({ viewer: viewerOf(i), raw: batchOf(sent) }));
    for (const { signals, batchId, at } of own)
      calls.splice(at, 0, { viewer: ada, raw: batchOf(signals, { batchId }) });
    await Promise.all(calls.map((call) => ingestor.ingest(call)));
    const summaries = [await ledger.summary(first), await ledger.summary(second)];
    return summaries.map((summary) => ({ score: reward(summary), viewers: summary.viewers }));
  }

  // In a quiet crowd nobody rates, which is where one rating could weigh most.
  const crowds = fc.oneof(
    fc.array(signals, { maxLength: 30 }),
    fc.array(fc.constant([exposure("a")]), { minLength: 10, maxLength: 30 }),
  );
  await fc.assert(
    fc.asyncProperty(weights, crowds, batches, fc.constantFrom(5, 100), async (chosen, crowd, own, cap) => {
      const reward = defaultReward(chosen);
      const [without, withOwn] = [await rewards(reward, crowd, [], cap), await rewards(reward, crowd, own, cap)];
      withOwn.forEach(({ score, viewers }, i) => {
        expect(score >= 0 && score <= 1).toBe(true);
        expect(viewers - without[i].viewers).toBeLessThanOrEqual(1);
        expect(Math.abs(score - without[i].score)).toBeLessThanOrEqual(1 / Math.max(1, viewers) + 1e-12);
      });
    }),
    { seed: 4, numRuns: 400 },
  );
});

/** The result for the logs, and everything that the client gets. */
async function answerTo(ingestor, viewer, body) {
  let result: unknown;
  const response = await signalHandler(ingestor, { onResult: (given) => (result = given) })(post(body), viewer);
  return { result, status: response.status, headers: [...response.headers], body: await response.text() };
}

test("a hidden node and one that does not exist get the same answer", async () => {
  const { ingestor } = await testHost({ rateLimit: 1e9, ledger: { maxBatchesPerViewer: 1e9 } });
  await fc.assert(
    fc.asyncProperty(
      signals,
      about(fc.constant("?")),
      fc.stringMatching(/^x[a-z0-9]{0,9}$/),
      async (others, probe, absent) => {
        const ask = (node, flag = {}) => answerTo(ingestor, ada, batchOf([{ ...probe, ...flag, node }, ...others]));
        const hidden = await ask("secret");
        expect(hidden.result.rejected[0]).toEqual({ reason: "unknown-node", signal: 0 });
        expect(await ask(absent)).toEqual(hidden);
        expect(await ask("secret", { restricted: true })).toEqual(await ask(absent, { restricted: true }));
      },
    ),
    { seed: 4, numRuns: 30 },
  );
});

test("a foreign tenant's view and an unregistered one get the same answer", async () => {
  const { ingestor } = await testHost({ rateLimit: 1e9, exposure: "client-claimed" });
  const tenants = fc.oneof(fc.string({ minLength: 1 }), fc.constantFrom("acme/", "ACME", "acme ", "../acme"));
  await fc.assert(
    fc.asyncProperty(signals, tenants, async (sent, tenant) => {
      const ask = (experienceId) =>
        answerTo(ingestor, viewerOf("ada", tenant), batchOf(sent, { view: { ...view, experienceId } }));
      const foreign = await ask("home");
      expect(foreign).toEqual({
        result: { accepted: 0, rejected: [{ reason: "unknown-view" }] },
        status: 204,
        headers: [],
        body: "",
      });
      expect(await ask("unregistered")).toEqual(foreign);
    }),
    { seed: 4, numRuns: 100 },
  );
});

test("no raw viewer id reaches the store, even one that the client puts in its batch", async () => {
  const loom = await testLoom();
  const layout = experiment(loom, { name: "layout", variants: ["flat", "tabs"], outcomes: ["approved"], pseudonymKey });
  await fc.assert(
    fc.asyncProperty(fc.uuid(), fc.constantFrom("", "@example.com", '"é/'), signals, async (secret, suffix, sent) => {
      const viewer = viewerOf(secret + suffix);
      const assigned = await layout.assign(viewer, { nodes: ["a", "b"] });
      const smuggled = [...sent, exposure(secret), restricted(exposure(secret)), outcome(secret)];
      await layout.handle(post(batchOf(smuggled, { view: assigned.view, batchId: secret, viewerId: secret })), viewer);
      expect((await layout.settle({ olderThan: 0 })).recorded).toMatchObject([{ summary: { viewers: 1 } }]);
      const stored = await dump(loom.store);
      expect(stored).toContain(assigned.view.versionHash);
      expect(stored).not.toContain(secret);
    }),
    { seed: 4, numRuns: 40 },
  );
});
