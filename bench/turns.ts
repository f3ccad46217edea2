/**
 * Turns a second of a governed run beside a LangGraph graph, each on a SQLite file, with a model that answers
 * at once: as a plain function, and behind the AI SDK's `generateText` on both sides, where the SDK's calls alone
 * are a ceiling. Then the time and storage of a turn as one run grows.
 * Loom syncs each commit to disk, and LangGraph's checkpointer does not.
 *
 *   npx tsx bench/turns.ts [--parts rate,growth] [--clients function,ai-sdk] [--concurrency 1,64]
 *                          [--turns 5,25] [--rounds 3]
 */

import { statSync } from "node:fs";
import { parseArgs } from "node:util";
import { type Child, startChild } from "./support/child.ts";
import { choose } from "./support/choose.ts";
import { median, rounded } from "./support/measure.ts";
import { Stores } from "./support/stores.ts";
import type { TurnsApi } from "./turns/contender.ts";
import type { Client } from "./turns/work.ts";

const text = { type: "string" } as const;
const { values: flags } = parseArgs({
  options: { parts: text, clients: text, concurrency: text, turns: text, rounds: text },
});
const parts = choose(flags.parts, ["rate", "growth"]);
const MODULES = { Loom: "turns/loom.ts", LangGraph: "peers/langgraph-turns.ts", alone: "turns/calls-alone.ts" };
const numbers = (list: string): number[] => list.split(",").map(Number);
const LOADS = numbers(flags.concurrency ?? "1,64").flatMap((lanes) =>
  numbers(flags.turns ?? "5,25").map((turns) => ({ lanes, turns })),
);
const stores = new Stores();

async function start(side: keyof typeof MODULES, client: Client): Promise<Child<TurnsApi> & { path: string }> {
  const path = await stores.fresh("sqlite");
  const child = startChild<TurnsApi>(new URL("turns/contender.ts", import.meta.url));
  await child.call("open", new URL(MODULES[side], import.meta.url).href, path, client);
  return { ...child, path };
}

async function rates(client: Client): Promise<object[]> {
  const sides = [await start("Loom", client), await start("LangGraph", client)];
  if (client === "ai-sdk") sides.push(await start("alone", client));
  for (const side of sides) await side.call("round", 64, 5, 2);
  const rows = [];
  for (const { lanes, turns } of LOADS) {
    const samples = sides.map((): number[] => []);
    for (let round = 0; round < Number(flags.rounds ?? 3); round++) {
      for (const [i, side] of sides.entries()) samples[i]?.push(await side.call("round", lanes, turns, 1));
    }
    const [loom, peer, alone] = samples.map(median) as [number, number, number?];
    const speeds = { "Loom turns/s": rounded(loom), "LangGraph turns/s": rounded(peer) };
    rows.push({
      model: client,
      "at once": lanes,
      "turns a run": turns,
      ...speeds,
      "Loom / LangGraph": rounded(loom / peer),
      ...(alone && { "SDK alone turns/s": rounded(alone), "SDK alone / LangGraph": rounded(alone / peer) }),
    });
  }
  for (const side of sides) await side.stop();
  return rows;
}

/** A tenth of the run is timed at each end, and the size is that of the closed file. */
async function growth(side: keyof typeof MODULES, turns: number): Promise<object> {
  const child = await start(side, "function");
  const times = await child.call("work", turns);
  await child.call("close");
  await child.stop();
  const gaps = times.slice(1).map((time, i) => time - (times[i] as number));
  return {
    side,
    turns,
    "ms a turn, first tenth": rounded(median(gaps.slice(0, turns / 10))),
    "ms a turn, last tenth": rounded(median(gaps.slice(-turns / 10))),
    "file bytes a turn": Math.round(statSync(child.path).size / turns),
  };
}

if (parts.includes("rate")) {
  const rows = [];
  for (const client of choose<Client>(flags.clients, ["function", "ai-sdk"])) rows.push(...(await rates(client)));
  console.table(rows);
}
if (parts.includes("growth")) {
  const rows = [];
  for (const turns of [250, 1_000, 4_000]) rows.push(await growth("Loom", turns));
  for (const turns of [250, 1_000]) rows.push(await growth("LangGraph", turns));
  console.table(rows);
}
