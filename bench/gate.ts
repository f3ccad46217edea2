/**
 * How often the default gate promotes a candidate that is no better, and how soon one that is.
 * Usage: tsx bench/gate.ts [--histories 1000] [--seed 1] [--more]. Exits 1 if a target is missed.
 */

import { parseArgs } from "node:util";
import { BETTER, BETTER_OTHERWISE, NO_BETTER, NO_BETTER_THAN_BASELINE, type Scenario } from "./gate-scenarios.ts";
import { LOOKS, median, promotedShare, rowsToPromote } from "./gate-simulation.ts";

const { values } = parseArgs({
  options: {
    histories: { type: "string", default: "1000" },
    seed: { type: "string", default: "1" },
    /** Runs the tables for a baseline and for propensity-only logs instead. */
    more: { type: "boolean", default: false },
  },
});
const histories = Number(values.histories);
const seed = Number(values.seed);
if (!Number.isInteger(histories) || histories < 1 || !Number.isInteger(seed)) {
  console.error("--histories must be a whole number of at least 1, and --seed a whole number.");
  process.exit(2);
}

function table(
  title: string,
  scenarios: readonly Scenario[],
  judge: (rows: number[]) => [text: string, met: boolean],
): void {
  console.log(`\n${title}`);
  scenarios.forEach((scenario, index) => {
    const [text, met] = judge(rowsToPromote(scenario, histories, seed * 100 + index));
    console.log(`  ${scenario.name.padEnd(50)}${text.padStart(8)}${met ? "" : "  MISSED"}`);
    if (!met) process.exitCode = 1;
  });
}

function falsePromotions(rows: number[]): [string, boolean] {
  const share = promotedShare(rows);
  return [`${(share * 100).toFixed(1)}%`, share <= 0.05];
}

function medianRows(target: number): (rows: number[]) => [string, boolean] {
  return (rows) => {
    const middle = median(rows);
    return [Number.isFinite(middle) ? String(middle) : `>${LOOKS.last}`, middle <= target];
  };
}

console.log(
  `${histories} simulated histories each, with a look every ${LOOKS.every} rows from ${LOOKS.first} to ${LOOKS.last}.`,
);
if (values.more) {
  table("No better than the baseline: promoted in at most 5%", NO_BETTER_THAN_BASELINE, falsePromotions);
  table("Better: median rows to promote", BETTER_OTHERWISE, medianRows(LOOKS.last));
} else {
  table("No better: promoted in at most 5%", NO_BETTER, falsePromotions);
  table("Better: median rows to promote, at most 7000", BETTER, medianRows(7000));
}
