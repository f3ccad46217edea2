/** What a reader must know before trusting a report's figures. */

import { show } from "../runtime/limits.ts";
import { type ActionTable, MAX_LISTED_ACTIONS } from "./action-table.ts";
import type { Candidate } from "./candidate.ts";
import type { EvaluationReport, Skipped } from "./report.ts";
import type { RewardRange } from "./settings.ts";
import { counted, figure, formatCount, percent } from "./wording.ts";

type Figures = Omit<EvaluationReport<unknown>, "warnings">;

export const NEVER_EXPLORED =
  "The logging policy never explored: every propensity is 1, so the log holds no evidence about any other choice. Log with a policy that gives each action some chance.";

export const TOO_MANY_ACTIONS = `Only the first ${MAX_LISTED_ACTIONS} distinct actions are listed by action. All count in the totals.`;

const SKIPS: Record<keyof Skipped, string> = {
  inTraining:
    "that may have trained the policy (which includes any step without the time or unit that would rule it out)",
  noAlternatives: "with no alternatives logged, which decideWithPolicy would have recorded",
  singleAction: "with a single action, which is no choice",
  noPropensity: "with no propensity, as when a choice is overridden or its policy states none",
  noReward: "with no reward (if silence has a value, set missingReward)",
};

export function outOfRange([least, greatest]: RewardRange, range: RewardRange): string {
  return `Rewards run from ${least} to ${greatest}, outside rewardRange (${range[0]} to ${range[1]}), so there is no interval. Set rewardRange to the least and greatest reward that can occur.`;
}

/** One sentence or two for each check that failed. The gate refuses with the same words. */
export function failedChecks(report: Figures): string[] {
  const { checks, baseline, observedRewards, rewardCoverage } = report;
  const found: string[] = [];
  if (report.evaluated === 0) return found;
  if (!checks.explored) found.push(NEVER_EXPLORED);
  else if (report.estimator === "none") {
    found.push(
      "The candidate takes none of the logged actions, so it has no estimate. Log with a policy that tries its choices.",
    );
  } else if (report.lift === undefined) {
    found.push(
      "The baseline takes none of the logged actions, so there is no lift. Log with a policy that tries its choices.",
    );
  }
  if (!checks.weights) {
    const who = baseline ? "the candidate or the baseline" : "the candidate";
    found.push(
      `Importance weights should average 1, and stray further than chance allows (the candidate's average ${figure(report.meanWeight ?? 0)}). Either the logged propensities are wrong, or ${who} chooses what the logger never did, or reads something that was known only after the choice. Log the exact probabilities that choices are drawn from.`,
    );
  }
  if (!checks.missingRewards) {
    const rates = rewardCoverage.toSorted((a, b) => a.coverage - b.coverage);
    const ends = rates.length > 1 ? [rates[0], rates.at(-1)] : [];
    const range = ends.map((end) => `${percent(end?.coverage ?? 0)} for ${show(end?.action)}`).join(" to ");
    found.push(
      `Rewards go missing by action${range && ` (coverage runs from ${range})`}, which biases the estimate. Record the missing outcomes, or set missingReward to what silence means.`,
    );
  }
  if (!checks.rewardRange && observedRewards) found.push(outOfRange(observedRewards, report.settings.rewardRange));
  return found;
}

export function caveats<A>(report: Figures, candidate: Candidate<A>, table: ActionTable<A>): string[] {
  const { evaluated, skipped, clipped, unsupported = 0, effectiveSampleSize = evaluated } = report;
  const found = failedChecks(report);
  if (evaluated === 0) found.push("No step could be evaluated, so there is no estimate.");
  for (const reason of Object.keys(SKIPS) as (keyof Skipped)[]) {
    if (skipped[reason] > 0) found.push(`Skipped ${counted(skipped[reason], "step")} ${SKIPS[reason]}.`);
  }
  if (candidate.withoutContext > 0) {
    found.push(
      `No context was logged for ${counted(candidate.withoutContext, "step")}, so the candidate saw an empty one.`,
    );
  }
  if (clipped > 0) {
    found.push(
      `Clipped the weight of ${counted(clipped, "step")} to ${report.settings.clipWeight} (the largest was ${figure(report.maxWeight ?? 0)}), which steadies the estimate and biases it.`,
    );
  }
  if (report.checks.explored && unsupported > 1e-9) {
    found.push(
      `The logger never or too rarely made ${percent(unsupported)} of the candidate's choices. The estimates leave those out, and the interval assumes the worst of them.`,
    );
  }
  if (effectiveSampleSize < evaluated / 10) {
    found.push(
      `The estimate rests on few steps: ${formatCount(evaluated)} were evaluated, but the effective sample size is ${formatCount(effectiveSampleSize)}.`,
    );
  }
  for (const tally of [candidate.tally, candidate.baseline]) {
    if (tally && tally.drawn > 0) {
      found.push(
        `Policy ${show(tally.policy.id)} was judged on one draw a step. Return probabilities from select to remove that noise.`,
      );
    }
  }
  if (table.overflowed) found.push(TOO_MANY_ACTIONS);
  return found;
}
