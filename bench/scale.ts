/**
 * What must not grow: the cost of a step as a flow gets longer, and a worker's memory and wake-up time as more
 * executions are parked. A wake-up lasts from calling `signal` in another process to the start of the next step.
 *
 *   npx tsx bench/scale.ts [--parts steps,parked] [--stores sqlite,postgres] [--rounds 3] [--parked 100,100000]
 */

import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { createLoom } from "loom-runtime";
import type { ScaleApi } from "./scale/worker.ts";
import { type Child, startChild } from "./support/child.ts";
import { choose } from "./support/choose.ts";
import { median, quantile, rounded } from "./support/measure.ts";
import { Stores } from "./support/stores.ts";

const WAKE_UPS = 100;

const text = { type: "string" } as const;
const { values: flags } = parseArgs({ options: { parts: text, stores: text, rounds: text, parked: text } });
const stores = new Stores();

async function withWorker(
  kind: string,
  use: (worker: Child<ScaleApi>, store: string) => Promise<object>,
): Promise<object> {
  const store = await stores.fresh(kind);
  const worker = startChild<ScaleApi>(new URL("scale/worker.ts", import.meta.url));
  await worker.call("open", store);
  const row = await use(worker, store);
  await worker.call("close");
  await worker.stop();
  return { store: kind, ...row };
}

async function stepCost(worker: Child<ScaleApi>): Promise<object> {
  await worker.call("timeSteps", 1000, 2);
  const [short, long] = [[] as number[], [] as number[]];
  for (let round = 0; round < Number(flags.rounds ?? 3); round++) {
    short.push(await worker.call("timeSteps", 1000, 10));
    long.push(await worker.call("timeSteps", 10_000, 1));
  }
  return {
    "µs a step, of 1,000": rounded(median(short)),
    "of 10,000": rounded(median(long)),
    ratio: rounded(median(long) / median(short)),
  };
}

async function parkAndWake(worker: Child<ScaleApi>, store: string, count: number): Promise<object> {
  const idle = await worker.call("peakMemory");
  await worker.call("park", count);
  const loom = await createLoom({ store, worker: false });
  const waiting = await loom.list({ status: "waiting", limit: count + 1 });
  if (waiting.length !== count) throw new Error(`${waiting.length} of ${count} executions are parked.`);
  const delays: number[] = [];
  for (const { id } of waiting.filter((_, n) => n % Math.ceil(count / WAKE_UPS) === 0)) {
    // A random pause keeps the signals from falling in step with the worker's polling.
    await sleep(Math.random() * 30);
    const sentAt = process.hrtime.bigint();
    await loom.signal(id, "go");
    delays.push(Number((await loom.result<bigint>(id)) - sentAt) / 1e6);
  }
  await loom.close();
  return {
    parked: count,
    "MB before": idle,
    "peak MB": await worker.call("peakMemory"),
    "wake ms, median": rounded(median(delays)),
    "95%": rounded(quantile(delays, 0.95)),
    worst: rounded(Math.max(...delays)),
  };
}

for (const part of choose(flags.parts, ["steps", "parked"])) {
  const table: object[] = [];
  for (const kind of choose(flags.stores, ["sqlite", "postgres"])) {
    if (part === "steps") table.push(await withWorker(kind, stepCost));
    else {
      for (const count of (flags.parked ?? "100,100000").split(",").map(Number)) {
        table.push(await withWorker(kind, (worker, store) => parkAndWake(worker, store, count)));
      }
    }
  }
  console.table(table);
}
