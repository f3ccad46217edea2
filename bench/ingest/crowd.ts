/** Ingests from ever more distinct viewers, in process and on SQLite, to see what grows with them. */

import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { openStore } from "loom-runtime";
import type { View } from "loom-runtime/ui";
import { inLanes, median, rounded } from "../support/measure.ts";
import { type Parts, partsOn } from "./parts.ts";
import { batchOf, viewerOf } from "./traffic.ts";

const FULL_DECISION = 100_000;

async function admit({ ingestor }: Parts, view: View, from: number, count: number, lanes: number): Promise<void> {
  const vote = async (n: number): Promise<void> => {
    const result = await ingestor.ingest({ viewer: viewerOf(from + n), raw: batchOf(view, n) });
    if (result.accepted !== 8) throw new Error(`A batch was refused: ${JSON.stringify(result)}`);
  };
  await inLanes(lanes, (n) => n < count, vote);
}

/** Takes turns between decisions of 1,000 viewers and one that nears 100,000, so that both meet the same machine. */
export async function costByViewers(location: string): Promise<object[]> {
  const [rounds, sample] = [15, 640];
  const store = await openStore(location);
  const parts = partsOn(store, "client-claimed");
  let next = 0;
  const timed = async (view: View, count: number): Promise<number> => {
    const started = performance.now();
    await admit(parts, view, next, count, 64);
    next += count;
    return ((performance.now() - started) * 1000) / count;
  };
  const large = await parts.link("large");
  await timed(large, FULL_DECISION - rounds * sample);
  const costs: [number[], number[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const small = await parts.link(`small-${round}`);
    await timed(small, 1000 - sample);
    costs[0].push(await timed(small, sample));
    costs[1].push(await timed(large, sample));
  }
  await store.close();
  return ["1,000", "100,000"].map((viewers, i) => ({
    "viewers of the decision": viewers,
    "µs a batch": rounded(median(costs[i] as number[])),
  }));
}

/** Fills one decision after another to its 100,000 viewers. */
export async function heapByViewers(location: string, total: number): Promise<object[]> {
  setFlagsFromString("--expose-gc");
  const collectGarbage: () => void = runInNewContext("gc");
  const store = await openStore(location);
  const parts = partsOn(store, "client-claimed");
  const rows: object[] = [];
  for (let viewers = 0; viewers <= total; viewers += FULL_DECISION) {
    if (viewers > 0) await admit(parts, await parts.link(`turn-${viewers}`), viewers, FULL_DECISION, 1024);
    collectGarbage();
    rows.push({ "distinct viewers": viewers, "heap MB": Math.round(process.memoryUsage().heapUsed / 2 ** 20) });
  }
  await store.close();
  return rows;
}
