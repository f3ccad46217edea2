import { fork } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { FROM_SOURCE } from "../../test/support/processes.ts";
import { freshStore } from "../../test/support/stores.ts";
import { defineFlow } from "../index.ts";
import { batchOf, click, exposure, outcome, pseudonymKey, rate, testLoom, viewerOf } from "./host.fixture.ts";
import { DecisionLinks, defaultReward, eventStoreLineageStore, SeenLog } from "./index.ts";
import { Pseudonyms } from "./pseudonyms.ts";
import { identityOf } from "./viewer.ts";
import { voteStream } from "./vote-ledger.ts";

const VIEWERS = 1200;
const turn = defineFlow("turn", (ctx) => ctx.decide("variant", () => "tabs"));
const decisions = Array.from({ length: 8 }, (_, i) => ({ executionId: `turn-${i}`, decisionId: "variant" }));
const decisionOf = (viewer) => decisions[viewer % decisions.length];
const viewOf = (decision) => ({ experienceId: decision.executionId, versionHash: "v1" });
const signalsOf = (i) => [
  exposure("a"),
  ...(i % 3 ? [click("a")] : []),
  rate(1 + (i % 5)),
  outcome("approved", i % 7 < 3),
];
const scoreOf = (i) => ((i % 3 ? 1 : 0) + (2 * (i % 5)) / 4 + (i % 7 < 3 ? 3 : 0)) / 6;

async function startReplica(location, ...args) {
  const child = fork(new URL("replica.fixture.ts", import.meta.url), [location, pseudonymKey, ...args], {
    execArgv: [...FROM_SOURCE],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [port] = await once(child, "message");
  const call = async (path, body) =>
    (await fetch(`http://127.0.0.1:${port}${path}`, { method: "POST", body: JSON.stringify(body) })).json();
  return { child, call };
}

async function prepare(location) {
  const loom = await testLoom({ store: location, flows: [turn] });
  const links = new DecisionLinks({ store: loom.store, visibleTo: "everyone" });
  const seenLog = new SeenLog({ store: loom.store, pseudonymKey });
  for (const decision of decisions) {
    await loom.run(turn, undefined, { id: decision.executionId });
    await links.register(decision.executionId, "v1", { tenant: "acme", nodes: { a: decision } });
  }
  await Promise.all(Array.from({ length: VIEWERS }, (_, i) => seenLog.record(viewerOf(i), viewOf(decisionOf(i)))));
  return loom;
}

test.each(["before", "after"])(
  "two replicas on Postgres ingest and settle, and one is killed %s recording",
  { timeout: 90_000 },
  async (gap) => {
    const location = await freshStore("postgres");
    const [loom, doomed, survivor] = await Promise.all([
      prepare(location),
      startReplica(location, "one", gap),
      startReplica(location, "two"),
    ]);
    const killed = once(doomed.child, "exit");
    doomed.child.once("message", () => doomed.child.kill("SIGKILL"));

    // The doomed replica closes six decisions amid the votes. The survivor races it for four, and is left two claims.
    const answers = new Map();
    const settling = [];
    let next = 0;
    let resent = 0;
    async function browse(replica) {
      for (let i = next++; i < VIEWERS; i = next++) {
        if (i === VIEWERS / 3) {
          settling.push(
            doomed.call("/settle", decisions.slice(0, 6)).catch(() => "killed"),
            survivor.call("/settle", decisions.slice(0, 4)),
          );
        }
        if (i >= (VIEWERS * 2) / 3) await Promise.all(settling);
        const batch = batchOf(signalsOf(i), { view: viewOf(decisionOf(i)) });
        let answer = await replica.call(`/signals/${i}`, batch).catch(() => undefined);
        const interrupted = !answer;
        if (interrupted) resent++;
        while (answer?.status !== 204) answer = await survivor.call(`/signals/${i}`, batch);
        answers.set(i, { accepted: answer.result.accepted > 0, interrupted });
      }
    }
    await Promise.all(Array.from({ length: 32 }, (_, i) => browse(i % 2 ? doomed : survivor)));
    expect((await killed)[1]).toBe("SIGKILL");
    expect(await settling[0]).toBe("killed");
    expect(resent).toBeGreaterThan(0);

    const restarted = await startReplica(location, "three");
    for (const last of await Promise.all([survivor, restarted].map((replica) => replica.call("/settle", decisions)))) {
      expect(last).toMatchObject({ deferred: [], abandoned: [], refused: [] });
    }

    const key = new Pseudonyms(pseudonymKey);
    for (const decision of decisions) {
      const entries = await eventStoreLineageStore(loom.store).read(voteStream(decision));
      expect(entries.map(({ type }) => type).join(" ")).toMatch(/^(vote )+claim settled$/);
      const logged = new Set(entries.map(({ viewerKey }) => viewerKey));
      const counted = [];
      for (const [i, { accepted, interrupted }] of answers) {
        if (decisionOf(i) !== decision) continue;
        const inLog = logged.has(key.voter(identityOf(viewerOf(i))));
        // Only a vote whose first answer died with the replica may be in the log and yet be told "closed".
        if (accepted || !interrupted) expect(inLog, `viewer ${i}`).toBe(accepted);
        if (inLog) counted.push(i);
      }
      const summary = await survivor.call("/summary", decision);
      expect(await restarted.call("/summary", decision)).toEqual(summary);
      expect(summary.viewers).toBe(counted.length);

      const scores = [];
      for await (const { score } of loom.events({ executionId: decision.executionId, types: ["outcome.recorded"] }))
        scores.push(score);
      expect(scores).toEqual([defaultReward()(summary)]);
      expect(scores[0]).toBeCloseTo(counted.reduce((sum, i) => sum + scoreOf(i), 0) / counted.length, 9);
      if (decisions.indexOf(decision) < 4) expect(counted.length).toBeLessThan(VIEWERS / 8);
      if (decisions.indexOf(decision) >= 6) expect(counted.length).toBe(VIEWERS / 8);
    }
  },
);
