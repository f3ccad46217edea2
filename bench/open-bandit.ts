/**
 * Checks Loom against Open Bandit Pipeline on the Open Bandit Dataset's "men" campaign.
 *
 *   npm run build && npx tsx bench/open-bandit.ts FOLDER
 *
 * FOLDER holds men-random.csv and men-bts.csv (from obd/ of st-tech/zr-obp), and expected.json with
 * the pipeline's unclipped estimates. The library reads them here, apart from the command's reader.
 */

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type EvaluationReport, evaluatePolicy, promotionGate, type Trajectory } from "loom-runtime/learning";
import { fixed, uniform } from "loom-runtime/policies";
import Papa from "papaparse";
import byPosition from "./open-bandit/by-position.mjs";
import rewardModel from "./open-bandit/reward-model.mjs";

const TOLERANCE = 1e-9;
const ITEMS = Array.from({ length: 34 }, (_, item) => String(item));
const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const CANDIDATES = {
  uniform: { policy: uniform(), flag: "uniform" },
  "always:0": { policy: fixed("0"), flag: "always:0" },
  "by-position": { policy: byPosition, flag: here("open-bandit/by-position.mjs") },
};

function trajectoriesOf(path: string): Trajectory[] {
  const { data } = Papa.parse<Record<string, string>>(readFileSync(path, "utf8"), {
    header: true,
    skipEmptyLines: true,
  });
  return data.map((row, i) => ({
    executionId: String(i),
    steps: [
      {
        decisionId: "item",
        context: { position: Number(row.position) },
        actions: ITEMS,
        action: String(row.item_id),
        propensity: Number(row.propensity_score),
        reward: Number(row.click),
      },
    ],
  }));
}

function command(path: string, ...flags: string[]): { status: number | null; report: EvaluationReport } {
  const columns = ["--action", "item_id", "--reward", "click", "--propensity", "propensity_score"];
  const args = [here("../dist/cli/main.js"), "learn", "eval", "--log", path, ...columns, "--json", ...flags];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  if (stderr) throw new Error(stderr);
  return { status, report: JSON.parse(stdout).report };
}

/** NaN if a figure is absent, which then fails the comparison. */
function largestError(report: EvaluationReport, expected: Record<string, number>): number {
  const figures: Record<string, unknown> = { ...report, ...report.estimates, rows: report.evaluated };
  return Math.max(...Object.entries(expected).map(([name, value]) => Math.abs(Number(figures[name]) - value)));
}

const folder = process.argv[2];
if (!folder) throw new Error("Give the folder that holds men-random.csv, men-bts.csv and expected.json.");

const errors = [];
for (const { file, candidate, ...expected } of JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"))) {
  const { policy, flag } = CANDIDATES[candidate as keyof typeof CANDIDATES];
  const path = join(folder, file);
  const library = await evaluatePolicy(trajectoriesOf(path), policy, { clipWeight: Infinity, rewardModel });
  const cli = command(path, "--policy", flag, "--clip", "none", "--reward-model", here("open-bandit/reward-model.mjs"));
  errors.push({
    file,
    candidate,
    figures: Object.keys(expected).length,
    library: largestError(library, expected),
    command: largestError(cli.report, expected),
  });
}
console.log("Largest absolute difference from Open Bandit Pipeline:");
console.table(errors);

const random = join(folder, "men-random.csv");
const verdict = promotionGate(await evaluatePolicy(trajectoriesOf(random), fixed("0")));
const { status } = command(random, "--policy", "always:0", "--check");
console.log(
  `always:0 under the default gate: the library ${verdict.ok ? "promotes" : "refuses"}, and --check exits ${status}.`,
);
for (const reason of verdict.reasons) console.log(`  ${reason}`);

const reproduced = errors.length > 0 && errors.every((row) => row.library <= TOLERANCE && row.command <= TOLERANCE);
const passed = reproduced && !verdict.ok && status === 1;
console.log(passed ? "Passed." : "FAILED.");
process.exitCode = passed ? 0 : 1;
