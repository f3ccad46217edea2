/**
 * The execution commands as whole processes, on a small store and a large one. Beside each is its floor: a
 * script that loads the driver alone and reads the same rows, or makes one commit.
 *
 *   npm run build && npx tsx bench/commands.ts [--stores sqlite,postgres] [--executions 20000] [--waiting 5000]
 */

import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { createLoom } from "loom-runtime";
import { type Case, casesOf } from "./commands/cases.ts";
import { addUnfinished } from "./commands/fill.ts";
import { choose } from "./support/choose.ts";
import { median, rounded } from "./support/measure.ts";
import { run } from "./support/processes.ts";
import { seedExecutions } from "./support/seed.ts";
import { query, Stores } from "./support/stores.ts";

const ROUNDS = 3;
const LOOM = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const FLOOR = fileURLToPath(new URL("./commands/floor.mjs", import.meta.url));

const { values } = parseArgs({
  options: {
    stores: { type: "string" },
    executions: { type: "string", default: "20000" },
    waiting: { type: "string", default: "5000" },
  },
});
const SIZES = {
  small: { finished: 300, waiting: 10, steps: 100, length: 2000 },
  large: { finished: Number(values.executions), waiting: Number(values.waiting), steps: 10_000, length: 2000 },
};

function milliseconds(args: readonly string[], exit = 0): number {
  return 1000 * run(["sh", "-c", `"$@" > /dev/null; [ $? = ${exit} ]`, "sh", process.execPath, ...args]).seconds;
}

async function casesOn(kind: string, store: string, size: typeof SIZES.small): Promise<Case[]> {
  await seedExecutions(store, size.finished);
  const selection = await addUnfinished(store, size);
  if (kind === "postgres") await query(store, "ANALYZE");
  const loom = await createLoom({ store, worker: false });
  const failed = (await loom.list({ status: "failed", limit: ROUNDS })).map(({ id }) => id);
  await loom.close();
  return casesOf(kind, { failed, selection });
}

const stores = new Stores();
for (const kind of choose(values.stores, ["sqlite", "postgres"])) {
  const table: Record<string, Record<string, number>> = {};
  for (const [label, size] of Object.entries(SIZES)) {
    const store = await stores.fresh(kind);
    // Neighbours that share a floor share its timing, which keeps the run short.
    const floors = new Map<string, number>();
    for (const { name, args, floor, exit, once } of await casesOn(kind, store, size)) {
      const timed = (time: (round: number) => number): number =>
        median(Array.from({ length: once ? 1 : ROUNDS }, (_, round) => time(round)));
      const least = floors.get(floor) ?? timed(() => milliseconds([FLOOR, store, floor]));
      floors.set(floor, least);
      const ms = timed((round) => milliseconds([LOOM, ...args(round), "--store", store], exit));
      table[name] = { ...table[name], [`${label} ms`]: rounded(ms), [`${label} / floor`]: rounded(ms / least) };
    }
  }
  console.log(`${kind}, simulated executions: ${JSON.stringify(SIZES)}`);
  console.table(table);
}
