/**
 * Fills a store with simulated support tickets, quickly: a few thousand go through the real runtime, and the
 * rest are copies of those histories under new ids. So the store's size is real, and its statistics are not.
 */

import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createLoom, defineFlow, openStore, type StreamSlice } from "loom-runtime";
import { decideWithPolicy } from "loom-runtime/learning";
import { uniform } from "loom-runtime/policies";
import { inLanes } from "./measure.ts";
import { BENCH_FOLDER } from "./stores.ts";

const ORIGINALS = 5000;
const TOPICS = ["billing", "login", "refund", "shipping", "bug"];
const MODELS = ["small", "medium", "large"];
const policy = uniform();

/** The flow whose histories a seeded store holds. One in a hundred fails. */
export const ticketFlow = defineFlow("ticket", async (ctx, ticket: { n: number; topic: string }) => {
  const context = { topic: ticket.topic, words: 20 + (ticket.n % 300), premium: ticket.n % 7 === 0 };
  const model = await decideWithPolicy(ctx, "route", policy, context, MODELS);
  const reply = await ctx.step("answer", () => {
    if (ticket.n % 100 === 99) throw new Error("The model did not answer.");
    return { model, text: `Thank you for writing about your ${ticket.topic} question.` };
  });
  await ctx.step("send", () => ({ delivered: true }));
  return reply.model;
});

async function originals(count: number): Promise<StreamSlice[]> {
  const loom = await createLoom({ store: ":memory:", flows: [ticketFlow] });
  const slices: StreamSlice[] = [];
  const serveTicket = async (n: number): Promise<void> => {
    const id = String(n);
    const model = await loom.run(ticketFlow, { n, topic: TOPICS[n % 5] as string }, { id }).catch(() => undefined);
    if (model && n % 3 > 0) {
      const success = Math.random() < 0.5 + MODELS.indexOf(model) / 8;
      await loom.recordOutcome(id, { decisionId: "route", key: "resolved", success });
    }
    slices[n] = await loom.store.read(`execution/${id}`);
  };
  await inLanes(64, (n) => n < count, serveTicket);
  await loom.close();
  return slices;
}

/**
 * Adds `count` finished executions, with random ids, to the SQLite file or Postgres database at `location`.
 * `vary` changes how the nth is listed, and not its history.
 */
export async function seedExecutions(
  location: string,
  count: number,
  vary?: (n: number) => Partial<NonNullable<StreamSlice["execution"]>>,
): Promise<void> {
  const slices = await originals(Math.min(count, ORIGINALS));
  const store = await openStore(location);
  const copy = async (n: number): Promise<void> => {
    const { events, execution } = slices[n % slices.length] as Required<StreamSlice>;
    const row = { ...execution, ...vary?.(n) };
    const at = store.now();
    const result = await store.append({
      stream: `execution/${randomUUID()}`,
      expectedTip: 0,
      events: events.map(({ type, data }) => ({ type, at, data })),
      execution: { epoch: row.epoch, identity: row, state: row },
    });
    if (result !== "appended") throw new Error("A seeded execution was refused.");
  };
  await inLanes(4000, (n) => n < count, copy);
  await store.close();
}

/** A seeded SQLite file that is kept for the next run. Copy it before writing to it. */
export async function seededFile(count: number): Promise<string> {
  const path = join(BENCH_FOLDER, `seeded-${count}.db`);
  if (existsSync(path)) return path;
  const partial = `${path}.partial`;
  mkdirSync(BENCH_FOLDER, { recursive: true });
  for (const suffix of ["", "-wal", "-shm"]) rmSync(partial + suffix, { force: true });
  await seedExecutions(partial, count);
  renameSync(partial, path);
  return path;
}
