/**
 * Flows a second: Loom beside LangGraph on SQLite, beside DBOS on Postgres, and beside a bare group-commit loop
 * on both. Each contender has its own process and store. They warm up, then take turns, and the median counts.
 *
 *   npx tsx bench/flows.ts [--shapes basic,…] [--stores sqlite,postgres] [--contenders loom,peer,floor]
 *                          [--concurrency 1,64] [--seconds 1] [--rounds 3]
 */

import { copyFileSync } from "node:fs";
import { parseArgs } from "node:util";
import type { ContenderApi } from "./flows/contender.ts";
import { SHAPES, type Shape } from "./flows/shapes.ts";
import { startChild } from "./support/child.ts";
import { choose } from "./support/choose.ts";
import { median, rounded } from "./support/measure.ts";
import { seedExecutions, seededFile } from "./support/seed.ts";
import { query, Stores } from "./support/stores.ts";

const text = { type: "string" } as const;
const { values: flags } = parseArgs({
  options: { shapes: text, stores: text, contenders: text, concurrency: text, seconds: text, rounds: text },
});
const seconds = Number(flags.seconds ?? 1);
const rounds = Number(flags.rounds ?? 3);
const levels = (flags.concurrency ?? "1,64").split(",").map(Number);
const roles = choose(flags.contenders, ["loom", "peer", "floor"]);

const PEERS = { sqlite: "LangGraph", postgres: "DBOS" };
type Kind = keyof typeof PEERS;

const stores = new Stores();
const guarantees = new Map<string, string>();
const seededStores = new Map<Kind, string>();

/** Seeding is slow, so the shapes that need a full store share one. */
async function seededStore(kind: Kind, count: number): Promise<string> {
  const known = seededStores.get(kind);
  if (known) return known;
  const location = await stores.fresh(kind);
  if (kind === "sqlite") copyFileSync(await seededFile(count), location);
  else {
    await seedExecutions(location, count);
    // Otherwise the server would do this upkeep during the timings.
    for (const statement of ["VACUUM ANALYZE", "CHECKPOINT"]) await query(location, statement);
  }
  seededStores.set(kind, location);
  return location;
}

async function measure(name: string, shape: Shape, kind: Kind): Promise<object[]> {
  const sides = [];
  // The peers have nothing like a late outcome.
  for (const role of roles.filter((each) => !(each === "peer" && shape.outcome))) {
    const module = role === "peer" ? `peers/${PEERS[kind].toLowerCase()}.ts` : `flows/${role}.ts`;
    const location = await (role === "loom" && shape.seeded ? seededStore(kind, shape.seeded) : stores.fresh(kind));
    const child = startChild<ContenderApi>(new URL("flows/contender.ts", import.meta.url));
    await child.call("open", new URL(module, import.meta.url).href, location, shape);
    await child.call("round", 16, seconds);
    sides.push({ role, child });
  }
  const rows = [];
  for (const concurrency of levels) {
    const rates: Record<string, number[]> = Object.fromEntries(sides.map(({ role }) => [role, []]));
    for (let round = 0; round < rounds; round++) {
      for (const { role, child } of sides) rates[role]?.push(await child.call("round", concurrency, seconds));
    }
    const [loom, peer, floor] = [rates.loom, rates.peer, rates.floor].map((each) => each && median(each));
    rows.push({
      shape: name,
      store: kind,
      "at once": concurrency,
      ...(loom && { "Loom /s": rounded(loom) }),
      ...(peer && { peer: PEERS[kind], "peer /s": rounded(peer) }),
      ...(loom && peer && { "Loom / peer": rounded(loom / peer) }),
      ...(floor && { "floor /s": rounded(floor) }),
      ...(loom && floor && { "Loom / floor": Number((loom / floor).toFixed(2)) }),
    });
  }
  for (const { role, child } of sides) {
    const label = { loom: `Loom on ${kind}`, peer: PEERS[kind], floor: "The floor" }[role];
    guarantees.set(label, await child.call("finish"));
    await child.stop();
  }
  return rows;
}

const table: object[] = [];
for (const name of choose(flags.shapes, Object.keys(SHAPES))) {
  for (const kind of choose<Kind>(flags.stores, ["sqlite", "postgres"])) {
    console.error(`Timing ${name} on ${kind}`);
    table.push(...(await measure(name, SHAPES[name] as Shape, kind)));
  }
}
console.table(table);
for (const [label, guarantee] of guarantees) console.log(`${label}: ${guarantee}`);
