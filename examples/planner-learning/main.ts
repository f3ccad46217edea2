import { isDeepStrictEqual } from "node:util";
import type { GateThresholds } from "loom-runtime/learning";
import { epsilonGreedyPolicy, stableBucketPolicy, ucb1 } from "loom-runtime/policies";
import { evaluateVariants, type VariantsReport } from "loom-runtime/ui";
import { openLedger, REWARD_ID, runTrial, type Trial } from "./trial.ts";

/** The default gate wants 1,000 decisions. The interval has to clear zero under either. */
const SMALL_TRIAL: GateThresholds = { minSteps: 100, minEffectiveSamples: 50 };

function evaluate({ loom }: Trial, thresholds?: GateThresholds): Promise<VariantsReport> {
  return evaluateVariants(loom.events(), { rewardId: REWARD_ID, thresholds });
}

function printVerdict(title: string, { winner, reasons }: VariantsReport): void {
  console.log([`${title}: ${winner ?? "no winner"}`, ...reasons].join("\n  - "));
}

function rounded(value: number | undefined): number | undefined {
  return value === undefined ? undefined : Number(value.toFixed(3));
}

console.log("Simulated viewers and a scripted model, so these figures show the loop and nothing about layouts.\n");
const trial = await runTrial(stableBucketPolicy({ id: "home" }));
const { recorded } = trial.settlement;
console.log(`Rewards recorded: ${recorded.length}`);

const replica = openLedger(trial.loom);
const summaries = await Promise.all(recorded.map(({ decision }) => replica.summary(decision)));
const same = recorded.filter(({ summary }, i) => isDeepStrictEqual(summary, summaries[i]));
console.log(`Summaries that a second ledger reads the same: ${same.length}\n`);

// 5. The log says which variant is better, when it can.
const evaluation = await evaluate(trial, SMALL_TRIAL);
const table = evaluation.rows.map(({ variant, served, report }) => {
  const { lower, upper } = report.liftInterval ?? {};
  const lift = { "lift from": rounded(lower), "lift to": rounded(upper) };
  return [variant, { served, SNIPS: rounded(report.estimatedValue), ...lift }];
});
console.table(Object.fromEntries(table));
printVerdict("Gate for a small trial", evaluation);
printVerdict("Default gate", await evaluate(trial));
await trial.loom.close();

const tallies = evaluation.rows.map((row) => [row.variant, { count: row.settled, mean: row.report.estimatedValue }]);
const greedyTrial = await runTrial(ucb1({ id: "home-ucb", tallies: Object.fromEntries(tallies) }));
printVerdict("Logged by UCB", await evaluate(greedyTrial, SMALL_TRIAL));
await greedyTrial.loom.close();

// 6. Serve the winner, and keep exploring so that the next question can be answered too.
if (evaluation.winner) {
  const { loom } = await runTrial(epsilonGreedyPolicy({ id: "home-next", epsilon: 0.2, greedy: evaluation.winner }));
  const logged = new Set<string>();
  for await (const { choice, policy } of loom.events({ types: ["decision.recorded"] })) {
    logged.add(`${choice} ${rounded(policy?.propensity)}`);
  }
  console.log(`Propensities under epsilon-greedy: ${[...logged].sort().join(", ")}`);
  await loom.close();
}
