/**
 * Times `loom learn eval` as a whole process: on a CSV beside pandas and NumPy, and on a store beside
 * a bare read of the same rows.
 *
 *   npm run build && npx tsx bench/eval.ts [csv:ROWS]... [store:DECISIONS]...
 */

import { fileURLToPath } from "node:url";
import { csvLog, storedLog } from "./eval/inputs.ts";
import { compare, type Run } from "./support/processes.ts";
import { python } from "./support/python.ts";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const NODE = [process.execPath, "--require", here("eval/peak-memory.cjs")];
const LOOM = here("../dist/cli/main.js");
const EVAL = [...NODE, LOOM, "learn", "eval", "--json"];

function row(work: string, beside: string, [loom, other]: [Run, Run]): object {
  return {
    work,
    "Loom s": Number(loom.seconds.toFixed(3)),
    "Loom MB": Math.round(Number(loom.stderr) / 1024),
    beside,
    "its s": Number(other.seconds.toFixed(3)),
    "Loom's time / its": Number((loom.seconds / other.seconds).toFixed(2)),
  };
}

async function onCsv(rows: number): Promise<object[]> {
  const path = await csvLog(rows);
  const policies = { "always:7": "always:7", "by-position": here("open-bandit/by-position.mjs") };
  // At the largest size one policy shows how memory and time scale.
  return Object.entries(policies)
    .slice(0, rows > 1e6 ? 1 : 2)
    .map(([name, flag]) => {
      const script = [python(), here("eval/snips.py"), path, name];
      const runs = compare(rows > 1e6 ? 1 : 3, [...EVAL, "--log", path, "--policy", flag], script);
      const [{ report }, { snips }] = runs.map(({ stdout }) => JSON.parse(stdout));
      if (!(Math.abs(report.estimatedValue - snips) < 1e-9 && report.liftInterval))
        throw new Error("The estimates differ.");
      return row(`CSV of ${rows} rows, ${name}`, "pandas, NumPy", runs);
    });
}

async function onStore(decisions: number): Promise<object[]> {
  const path = await storedLog(decisions);
  const runs = compare(
    3,
    [...EVAL, "--store", path, "--policy", "always:3"],
    [...NODE, here("eval/read-rows.mjs"), path],
  );
  const [{ report }, floor] = runs.map(({ stdout }) => JSON.parse(stdout));
  if (report.evaluated !== decisions || floor.decisions !== decisions) throw new Error("A side missed some decisions.");
  return [row(`store of ${decisions} decisions`, "read and parse", runs)];
}

const EVERYTHING = ["csv:1e4", "csv:1e6", "csv:1e7", "store:1e4", "store:1e6"];
const table: object[] = [];
for (const work of process.argv.length > 2 ? process.argv.slice(2) : EVERYTHING) {
  const [kind, size] = work.split(":");
  const measure = { csv: onCsv, store: onStore }[kind as string];
  if (!measure) throw new Error(`Unknown work "${work}". Give any of ${EVERYTHING.join(", ")}.`);
  table.push(...(await measure(Number(size))));
}
console.table(table);
