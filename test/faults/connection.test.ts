import { EventEmitter, once } from "node:events";
import { describe, expect, test } from "vitest";
import { freshStore } from "../support/stores.ts";
import { check } from "./checker.ts";
import { fleetOn } from "./fresh-fleet.ts";
import { proxyTo, type Relay } from "./proxy.ts";
import { runStorm } from "./storm.ts";

/** The ReadyForQuery messages of Postgres's protocol, outside a transaction and in one. */
const IDLE = "Z\0\0\0\x05I";
const IN_TRANSACTION = "Z\0\0\0\x05T";

/**
 * Cuts the connection at the message that commits a statement or transaction, the first time that work is seen.
 * So every commit is hit once, and a repeat of it gets through.
 */
function cutCommits(when: string, cuts: Set<string>): Relay {
  return (client, server) => {
    let work = "";
    let answer = "";
    let [inTransaction, committing] = [false, false];
    // Opening a store fails at once by design, so the cuts begin with the first errand.
    const cut = (key: string) => {
      if (cuts.has(key) || (cuts.size === 0 && !key.includes("errand-"))) return false;
      cuts.add(key);
      client.destroy();
      return true;
    };
    client.on("end", () => server.end());
    client.on("data", (message: string) => {
      work = inTransaction ? work + message : message;
      committing = inTransaction
        ? message.includes("COMMIT\0")
        : /^[QPB]/.test(message) && !/BEGIN|LISTEN/.test(message);
      if (when === "after" || !committing || !cut(work)) server.write(message);
      else if (when === "before") server.destroy();
      else setTimeout(() => server.end(message), 15);
    });
    server.on("data", (message: string) => {
      answer += message;
      if (committing && !answer.includes(IDLE)) return;
      inTransaction = answer.includes(IN_TRANSACTION) || (inTransaction && !answer.includes(IDLE));
      if (when === "after" && committing && cut(work + answer)) server.destroy();
      else client.write(answer);
      [answer, committing] = ["", false];
    });
  };
}

// "during" drops the client at once and delivers its commit late, so that the commit races its own repeat.
describe.each(["before", "during", "after"])("a connection dropped %s each commit", (when) => {
  test("loses nothing, repeats nothing, and tells callers the truth", async () => {
    const fleet = fleetOn(await freshStore("postgres"));
    const cuts = new Set<string>();
    const via = await proxyTo(fleet.store, cutCommits(when, cuts));
    const record = await runStorm(fleet, { executions: 4, workers: 1, lanes: 4, via });

    expect(check(record)).toEqual({ violations: [], interruptedRuns: 0, frozenRuns: 0 });
    const answers = (call: string) => record.acknowledged.filter(({ of }) => of === call).map(({ value }) => value);
    expect(answers("signal")).toEqual([{ accepted: true }]);
    expect(answers("outcome")).toEqual(Array(4).fill({ appended: true }));
    for (const { events } of record.stored.values()) {
      for (const { type } of events) expect([...cuts].join()).toContain(type);
    }
  });
});

// Both are as long as "LISTEN", so the message stays well formed. One is a comment, the other a syntax error.
test.each([
  ["swallowed", "------"],
  ["refused", "REFUSE"],
])("workers find each other's starts, signals and children where LISTEN is %s", async (_, replacement) => {
  const fleet = fleetOn(await freshStore("postgres"));
  let listens = 0;
  const via = await proxyTo(fleet.store, (client, server) => {
    server.pipe(client);
    client.on("end", () => server.end());
    client.on("data", (message: string) => {
      listens += Number(message.includes("LISTEN"));
      server.write(message.replace("LISTEN", replacement));
    });
  });
  const record = await runStorm(fleet, { executions: 24, workers: 2, lanes: 12, via });
  expect(listens).toBeGreaterThanOrEqual(2);
  expect(record.errors).toEqual([]);
  expect(check(record)).toEqual({ violations: [], interruptedRuns: 0, frozenRuns: 0 });
});

test("a worker that hears of its commit only after its lease has passed does not start the next step", async () => {
  const fleet = fleetOn(await freshStore("postgres"));
  const network = new EventEmitter();
  let cutOff: Promise<unknown> | undefined;
  const via = await proxyTo(fleet.store, (client, server) => {
    client.on("data", (message: string) => {
      if (message.includes("step.completed")) cutOff ??= once(network, "healed");
      server.write(message);
    });
    server.on("data", async (message: string) => {
      await cutOff;
      client.write(message);
    });
  });
  const stranded = await fleet.open({ store: via, leaseMs: 500 });
  const itsAnswer = stranded.call("run", "pair", "p", 0);
  await expect.poll(() => cutOff !== undefined).toBe(true);
  const successor = await fleet.open({ leaseMs: 1500 });
  const result = await successor.call("result", "p");
  network.emit("healed");

  expect(await itsAnswer).toBe(result);
  expect(fleet.runsOf("last")).toMatchObject([{ pid: successor.process.pid, value: result }]);
});
