/** The whole loop on simulated support tickets: log, train, gate, promote, serve, and measure the gain. */

import { mkdirSync, rmSync } from "node:fs";
import { createLoom } from "loom-runtime";
import { type Policy, trajectories } from "loom-runtime/learning";
import { fixed, promotePolicy, trainPolicy } from "loom-runtime/policies";
import { MODELS, satisfaction, simulateVisits } from "./simulation.ts";
import { support } from "./support-flow.ts";

const STORE = ".loom/model-routing.db";

const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
const points = (lift: number): string => `${lift < 0 ? "" : "+"}${(lift * 100).toFixed(1)}`;
const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value) / values.length;

mkdirSync(".loom", { recursive: true });
for (const suffix of ["", "-wal", "-shm"]) rmSync(STORE + suffix, { force: true });
const loom = await createLoom({ store: STORE, flows: [support] });
const log = trajectories(loom.events(), { decision: "route" });

/** Answers a day's tickets, then records the ratings, which come only after the executions have finished. */
async function serve(day: number, tickets: number): Promise<{ satisfied: number; best: number }> {
  const visits = simulateVisits(day, tickets);
  const answered = await Promise.all(
    visits.map(async ({ ticket, rate }) => {
      const { model } = await loom.run(support, ticket, { id: ticket.id });
      return { id: ticket.id, success: rate(model) };
    }),
  );
  const rated = answered.filter(({ success }) => success !== undefined);
  await Promise.all(
    rated.map(({ id, success }) => loom.recordOutcome(id, { decisionId: "route", key: "satisfied", success })),
  );
  const satisfied = mean(rated.map(({ success }) => Number(success)));
  console.log(`   ${tickets} tickets answered, ${rated.length} rated later, ${percent(satisfied)} satisfied.`);
  const best = mean(visits.map(({ ticket }) => Math.max(...MODELS.map((model) => satisfaction(ticket, model)))));
  return { satisfied, best };
}

async function propose(candidate: Policy): Promise<void> {
  const { report, verdict, pin } = await promotePolicy(loom, "route", candidate, { log, by: "the example" });
  const { lift, liftInterval: interval, evaluated } = report;
  console.log(`   ${candidate.id}: ${pin ? `PROMOTED, and pinned as revision ${pin.revision}` : "REFUSED"}`);
  for (const reason of verdict.reasons) console.log(`     ${reason}`);
  if (verdict.ok && lift !== undefined && interval) {
    const range = `${points(interval.lower)} to ${points(interval.upper)}`;
    console.log(`     On ${evaluated} ratings that did not train it, the lift is ${points(lift)} points.`);
    console.log(`     Its whole interval, ${range}, lies above 0, and every check of the log passed.`);
  }
}

console.log(`1. Log. Simulated tickets go to a model chosen at random: ${MODELS.join(", ")}.`);
const before = await serve(1, 6000);

console.log("\n2. Train. LinUCB learns from the earlier half of the log which model suits which ticket.");
const { policy, trained, heldOut, features } = await trainPolicy(log, { id: "learned-router" });
console.log(`   Trained on ${trained} ratings with ${features} features, and held out ${heldOut}.`);

console.log("\n3. Gate. Each candidate is judged from the log alone, before it serves anyone.");
await propose(fixed("small"));
await propose(policy);

console.log("\n4. Serve. The same flow, with no deploy, now follows the pin and still explores on 5% of tickets.");
const after = await serve(2, 6000);
console.log(`   Live gain: ${points(after.satisfied - before.satisfied)} points.`);
console.log(`   A router that knew the simulation's truth would satisfy ${percent(after.best)}.`);
await loom.close();

console.log(`\nLook inside:  npm start -- studio --store ${STORE}`);
console.log(`Undo it:      npm start -- learn rollback route --store ${STORE}`);
