/**
 * Times `loom learn eval` as a whole process: on a file beside pandas and NumPy, whose estimate must agree, and on a
 * store beside a bare read of the same rows.
 *
 *   npm run build && npx tsx bench/eval.ts [--times 3] [--shapes small,tall,module,…]
 */

import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { converted, csvLog, type Shape, storedLog } from "./eval/inputs.ts";
import { choose } from "./support/choose.ts";
import { rounded } from "./support/measure.ts";
import { compare, type Run, run } from "./support/processes.ts";
import { python } from "./support/python.ts";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const NODE = [process.execPath, "--require", here("eval/peak-memory.cjs")];
const LEARN = [...NODE, here("../dist/cli/main.js"), "learn"];
const MODULE = here("open-bandit/by-position.mjs");

/** What sets a file apart from a CSV of a million rows, ten columns and 34 actions that is asked about `always:7`. */
interface FileWork extends Partial<Shape> {
  readonly format?: "jsonl" | "parquet";
  /** Or "trained", for LinUCB trained on the first half of the log. */
  readonly policy?: string;
  readonly flags?: readonly string[];
}

const WORK: Record<string, (times: number) => Promise<object>> = {
  small: (times) => onFile(3 * times, { rows: 1e4 }),
  tall: (times) => onFile(times, {}),
  tallest: () => onFile(1, { rows: 1e7 }),
  module: (times) => onFile(times, { policy: MODULE }),
  trained: (times) => onFile(times, { rows: 2e5, policy: "trained" }),
  wide: (times) => onFile(times, { rows: 5e4, fields: 200, policy: MODULE }),
  "many-actions": (times) => onFile(times, { rows: 5e5, actions: 500 }),
  "many-actions-module": (times) => onFile(times, { rows: 1e5, actions: 500, policy: MODULE }),
  units: (times) => onFile(times, { flags: ["--unit", "id"] }),
  timed: (times) => onFile(times, { timed: true }),
  jsonl: (times) => onFile(times, { rows: 2e5, format: "jsonl" }),
  parquet: (times) => onFile(times, { format: "parquet" }),
  "timed-parquet": (times) => onFile(times, { timed: true, format: "parquet" }),
  "small-store": (times) => onStore(times, 1e4),
  store: (times) => onStore(times, 1e6),
};

async function onFile(times: number, work: FileWork): Promise<object> {
  const { rows = 1e6, actions = 34, fields = 6, timed = false, format, policy: named = "always:7", flags = [] } = work;
  const csv = await csvLog({ rows, actions, fields, timed });
  const log = format ? await converted(csv, format) : csv;
  const policy = named === "trained" ? trainedOn(log) : named;
  const runs = compare(
    times,
    [...LEARN, "eval", "--json", "--log", log, "--policy", policy, ...flags],
    [python(), here("eval/snips.py"), log, policy, String(actions)],
  );
  const [{ report }, { snips }] = runs.map(({ stdout }) => JSON.parse(stdout));
  if (!(Math.abs(report.estimatedValue - snips) < 1e-9 && report.liftInterval))
    throw new Error("The estimates differ.");
  return figures(rows, "pandas, NumPy", runs);
}

function trainedOn(log: string): string {
  const out = `${log}.policy.json`;
  rmSync(out, { force: true });
  run([...LEARN, "train", "--log", log, "--out", out]);
  return out;
}

async function onStore(times: number, decisions: number): Promise<object> {
  const path = await storedLog(decisions);
  const runs = compare(
    times,
    [...LEARN, "eval", "--json", "--store", path, "--policy", "always:3"],
    [...NODE, here("eval/read-rows.mjs"), path],
  );
  const [{ report }, floor] = runs.map(({ stdout }) => JSON.parse(stdout));
  if (report.evaluated !== decisions || floor.decisions !== decisions) throw new Error("A side missed some decisions.");
  return figures(decisions, "read and parse", runs);
}

function figures(rows: number, beside: string, [loom, other]: [Run, Run]): object {
  return {
    rows,
    "Loom s": rounded(loom.seconds),
    "Loom MB": Math.round(Number(loom.stderr) / 1024),
    beside,
    "its s": rounded(other.seconds),
    "Loom's time / its": rounded(loom.seconds / other.seconds),
  };
}

const { values } = parseArgs({ options: { times: { type: "string", default: "3" }, shapes: { type: "string" } } });
const table: Record<string, object | undefined> = {};
for (const name of choose(values.shapes, Object.keys(WORK))) table[name] = await WORK[name]?.(Number(values.times));
console.table(table);
