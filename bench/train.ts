/**
 * Times `loom learn train` (LinUCB, nothing held out) as a whole process, beside Vowpal Wabbit's `--cb` on the same
 * rows, by default and in its direct-method mode. Its times leave out the start of Python. It makes one pass of
 * gradient steps, linear in the features; LinUCB solves for the weights and their uncertainty, which is quadratic.
 *
 *   npm run build && npx tsx bench/train.ts [--times 3] [--shapes small,tall,wide,many-actions]
 */

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { choose } from "./support/choose.ts";
import { rounded } from "./support/measure.ts";
import { compare } from "./support/processes.ts";
import { python } from "./support/python.ts";
import { type Shape, writeLogs } from "./train/inputs.ts";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const SHAPES: Record<string, Shape> = {
  small: { rows: 10_000, actions: 34, fields: 8 },
  tall: { rows: 1_000_000, actions: 34, fields: 8 },
  wide: { rows: 50_000, actions: 4, fields: 200 },
  "many-actions": { rows: 100_000, actions: 500, fields: 8 },
};

function measure(shape: Shape, times: number, folder: string): object {
  const file = (name: string): string => join(folder, name);
  writeLogs(shape, file("log.csv"), file("log.vw"));
  const train = ["learn", "train", "--log", file("log.csv"), "--hold-out", "0", "--out", file("policy.json"), "--json"];
  const vw = [python(), here("train/vw.py"), "-d", file("log.vw"), "--cb", String(shape.actions), "-f", file("model")];
  const [loom, ...peers] = compare(times, [process.execPath, here("../dist/cli/main.js"), ...train], vw, [
    ...vw,
    ...["--cb_force_legacy", "--cb_type", "dm"],
  ]);
  const [usual, direct] = peers.map(({ stdout }) => JSON.parse(stdout));
  if ([JSON.parse(loom.stdout).trained, usual.rows, direct.rows].some((rows) => rows !== shape.rows)) {
    throw new Error("A side missed some rows.");
  }
  return {
    ...shape,
    "Loom s": rounded(loom.seconds),
    "VW s": rounded(usual.seconds),
    "VW direct s": rounded(direct.seconds),
    "Python's start s": rounded(peers[0].seconds - usual.seconds),
    "Loom's time / the faster": rounded(loom.seconds / Math.min(usual.seconds, direct.seconds)),
  };
}

const { values } = parseArgs({ options: { times: { type: "string", default: "3" }, shapes: { type: "string" } } });
const table: Record<string, object> = {};
for (const name of choose(values.shapes, Object.keys(SHAPES))) {
  const folder = mkdtempSync(join(tmpdir(), "loom-bench-"));
  try {
    table[name] = measure(SHAPES[name] as Shape, Number(values.times), folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
console.table(table);
