/**
 * Times `loom learn train` (LinUCB) beside Vowpal Wabbit's `--cb` on the same rows, whole process against whole
 * process, and scores both policies on fresh contexts against the simulation's truth.
 *
 * Loom reads a CSV twice: to choose features and screen them for hindsight, and then to solve for each action's weights
 * and their uncertainty, which is quadratic in the features. Nothing is held out, so both sides learn from every row.
 * Vowpal Wabbit reads its own format once, on a second thread, and takes a gradient step a row. It runs by default and
 * in its direct-method mode. conda-forge builds it only as a Python module, so Python's start is shown apart.
 *
 *   npm run build && npx tsx bench/train.ts [--times 3] [--shapes small,tall,wide,many-actions]
 */

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { seededRandom } from "loom-runtime/learning";
import { readPolicyFile } from "loom-runtime/policies";
import { choose } from "./support/choose.ts";
import { rounded } from "./support/measure.ts";
import { compare, type Run, run } from "./support/processes.ts";
import { python } from "./support/python.ts";
import { chanceOf, drawFields, type Fields, type Shape, vwFeatures, writeLogs } from "./train/inputs.ts";

const LOOM = [process.execPath, fileURLToPath(new URL("../dist/cli/main.js", import.meta.url))];
const VW = [python(), "-m", "vowpalwabbit"];
const FRESH_CONTEXTS = 2000;

const SHAPES: Record<string, Shape> = {
  small: { rows: 10_000, actions: 34, fields: 8 },
  tall: { rows: 1_000_000, actions: 34, fields: 8 },
  wide: { rows: 50_000, actions: 4, fields: 200 },
  "many-actions": { rows: 100_000, actions: 500, fields: 8 },
};

async function measure(shape: Shape, times: number, folder: string): Promise<object> {
  const file = (name: string): string => join(folder, name);
  writeLogs(shape, file("log.csv"), file("log.vw"));
  const vw = [...VW, "-d", file("log.vw"), "--cb", String(shape.actions)];
  const [loom, usual, direct, start] = compare(
    times,
    [...LOOM, "learn", "train", "--log", file("log.csv"), "--hold-out", "0", "--out", file("policy.json"), "--json"],
    [...vw, "-f", file("usual")],
    [...vw, "-f", file("direct"), "--cb_force_legacy", "--cb_type", "dm"],
    [python(), "-c", "import vowpalwabbit"],
  );
  const { trained, ignoredFields, hindsightFields } = JSON.parse(loom.stdout);
  const loomReadAll = trained === shape.rows && ignoredFields.length + hindsightFields.length === 0;
  if (!(loomReadAll && readAll(usual, shape) && readAll(direct, shape))) throw new Error("A side missed some cells.");

  const random = seededRandom(2);
  const fresh = Array.from({ length: FRESH_CONTEXTS }, () => drawFields(shape, random));
  const actions = Array.from({ length: shape.actions }, (_, i) => i + 1);
  const policy = await readPolicyFile<number>(file("policy.json"));
  const contexts = fresh.map((values) => Object.fromEntries(values.map((value, i) => [`f${i}`, value])));
  const choices = contexts.map((context) => policy.select(context, actions, { random }).action);
  return {
    "Loom s": rounded(loom.seconds),
    "VW s": rounded(usual.seconds),
    "direct s": rounded(direct.seconds),
    "of which Python": rounded(start.seconds),
    "Loom / the faster": rounded(loom.seconds / Math.min(usual.seconds, direct.seconds)),
    "Loom gains": gain(fresh, actions, choices),
    // By default it reads actions from 1, but prints them from 0.
    "VW gains": gain(
      fresh,
      actions,
      vwChoices(file("usual"), fresh).map((place) => place + 1),
    ),
    "direct gains": gain(fresh, actions, vwChoices(file("direct"), fresh)),
  };
}

/** By its own summary, which counts a constant feature in each row, and no number that is 0. */
function readAll({ stderr }: Run, { rows, fields }: Shape): boolean {
  const count = (what: string): number => Number(new RegExp(`${what} = (\\d+)`).exec(stderr)?.[1]);
  return count("number of examples") === rows && count("total feature number") >= rows * (fields + 0.5);
}

function vwChoices(model: string, contexts: readonly Fields[]): number[] {
  writeFileSync(`${model}.vw`, contexts.map(vwFeatures).join(""));
  run([...VW, "--testonly", "-i", model, "-d", `${model}.vw`, "-p", `${model}.choices`]);
  return readFileSync(`${model}.choices`, "utf8").trim().split("\n").map(Number);
}

/** The share of the gap between choosing uniformly and choosing best that `choices` close. */
function gain(contexts: readonly Fields[], actions: readonly number[], choices: readonly number[]): number {
  let [gained, gap] = [0, 0];
  for (const [i, values] of contexts.entries()) {
    const chances = actions.map((action) => chanceOf(values, action));
    const mean = chances.reduce((sum, chance) => sum + chance) / chances.length;
    gained += chanceOf(values, choices[i] as number) - mean;
    gap += Math.max(...chances) - mean;
  }
  return rounded(gained / gap);
}

const { values } = parseArgs({ options: { times: { type: "string", default: "3" }, shapes: { type: "string" } } });
const table: Record<string, object> = {};
for (const name of choose(values.shapes, Object.keys(SHAPES))) {
  const folder = mkdtempSync(join(tmpdir(), "loom-bench-"));
  try {
    table[name] = await measure(SHAPES[name] as Shape, Number(values.times), folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
console.table(table);
