/**
 * Three workers run 10,000 executions through SIGKILLs, freezes past the lease and, on Postgres, a crash of the
 * database. Then a checker holds what callers were told and what really ran against the store's tables.
 *
 *   npx tsx bench/faults.ts [--stores sqlite,postgres] [--seed 1] [--executions 10000] [--kills 60]
 */

import { parseArgs } from "node:util";
import { check } from "../test/faults/checker.ts";
import { Fleet } from "../test/faults/fleet.ts";
import { runStorm } from "../test/faults/storm.ts";
import { choose } from "./support/choose.ts";
import { Stores } from "./support/stores.ts";

const text = { type: "string" } as const;
const { values: flags } = parseArgs({ options: { stores: text, seed: text, executions: text, kills: text } });
const plan = {
  seed: Number(flags.seed ?? 1),
  executions: Number(flags.executions ?? 10_000),
  kills: Number(flags.kills ?? 60),
  freezes: 3,
  workers: 3,
  lanes: 200,
  leaseMs: 1000,
};

const stores = new Stores();
const table: Record<string, object> = {};
for (const kind of choose(flags.stores, ["sqlite", "postgres"])) {
  const fleet = new Fleet(await stores.fresh(kind), stores.folder);
  const disrupt = kind === "postgres" ? (await stores.server()).restart : undefined;
  const record = await runStorm(fleet, { ...plan, disrupt }).finally(() => fleet.close());
  const { violations, interruptedRuns, frozenRuns } = check(record);
  table[kind] = {
    "executions, with children": record.stored.size,
    SIGKILLs: plan.kills,
    SIGSTOPs: plan.freezes,
    "database crashes": Number(disrupt !== undefined),
    acknowledgements: record.acknowledged.length,
    "step runs": record.witnessed.length - plan.freezes,
    interrupted: interruptedRuns,
    "begun as frozen": frozenRuns,
    violations: violations.length,
  };
  for (const violation of violations.slice(0, 20)) console.error(violation);
  if (violations.length > 0) process.exitCode = 1;
}
console.table(table);
