import { onTestFinished } from "vitest";
import { createLoom, openStore } from "../index.ts";
import {
  DecisionLinks,
  eventStoreLineageStore,
  InMemoryVoteLog,
  SeenLog,
  SignalIngestor,
  seenLogExposure,
  VoteLedger,
} from "./index.ts";

export const pseudonymKey = "a key that only the tests use";
export const otherKey = "another key that only the tests use";
export const view = { experienceId: "home", versionHash: "v1" };
export const first = { executionId: "turn-1", decisionId: "variant" };
export const second = { executionId: "turn-2", decisionId: "variant" };
export const viewerOf = (id, tenant = "acme") => ({ id: String(id), tenant });
export const ada = viewerOf("ada");
export const bob = viewerOf("bob");

export const exposure = (node) => ({ kind: "exposure", node });
export const click = (node, count = 1) => ({ kind: "engagement", node, action: "click", count });
export const dwell = (node, bucket) => ({ kind: "engagement", node, action: "dwell", bucket });
export const rate = (rating, node) => ({ kind: "feedback", rating, node });
export const outcome = (name, success = true) => ({ kind: "outcome", name, success });
export const restricted = (signal) => ({ ...signal, restricted: true });

let batches = 0;
export const batchOf = (signals, changes = {}) => ({ v: 1, batchId: `b-${++batches}`, view, signals, ...changes });
export const post = (body, init = {}) =>
  new Request("http://localhost/signals", { method: "POST", body: JSON.stringify(body), ...init });
export const reasons = (result) => result.rejected.map(({ reason }) => reason);

export function memoryLedger(options = {}) {
  return new VoteLedger({ log: new InMemoryVoteLog(), pseudonymKey, outcomes: ["approved"], ...options });
}

export function cast(ledger, viewer, signals, decision = first) {
  return ledger.vote(decision, viewer, `b-${++batches}`, signals);
}

export async function testStore(location = ":memory:") {
  const store = await openStore(location);
  onTestFinished(() => store.close());
  return store;
}

export async function testLoom(options = {}) {
  const loom = await createLoom({ store: ":memory:", ...options });
  onTestFinished(() => loom.close());
  return loom;
}

/** Version v1 of "home": `first` wrote a, b and secret, and `second` wrote c. Nobody may see secret. Ada saw a and c. */
export async function testHost({ store, links: linkOptions, ledger: ledgerOptions, ...options } = {}) {
  store ??= await testStore();
  const links = new DecisionLinks({ store, visibleTo: () => ["a", "b", "c", "unlisted"], ...linkOptions });
  await links.register("home", "v1", { tenant: "acme", nodes: { a: first, b: first, secret: first, c: second } });
  const seenLog = new SeenLog({ store, pseudonymKey });
  await seenLog.record(ada, view, { nodes: ["a", "c"] });
  const ledger = memoryLedger({ log: eventStoreLineageStore(store), ...ledgerOptions });
  const strict = seenLogExposure(seenLog, { versionIsEnough: false });
  const ingestor = new SignalIngestor({ links, ledger, exposure: strict, ...options });
  const send = (signals, viewer = ada, changes) => ingestor.ingest({ viewer, raw: batchOf(signals, changes) });
  return { store, links, seenLog, ledger, ingestor, send };
}

/** Every stream's name and every event in the store, as one text. */
export async function dump(store) {
  const streams = [];
  for await (const page of store.scan({ prefix: "" })) streams.push(...page);
  return JSON.stringify([streams, await store.executions.list({ limit: 10_000 })]);
}
