import type { ActionTable } from "./action-table.ts";
import type { Candidate } from "./candidate.ts";
import { caveats } from "./caveats.ts";
import type { EvaluationReport, PolicyIdentity, RewardCoverage } from "./report.ts";
import { CHECK_ALPHA } from "./wealth.ts";

/** Reads a candidate's sums as they stand, and changes none. */
export function buildReport<A>(candidate: Candidate<A>, table: ActionTable<A>): EvaluationReport<A> {
  const { tally, baseline, evaluated, settings } = candidate;
  const { alpha, comparisons, clipWeight, rewardRange } = settings;
  const [least, greatest] = rewardRange;
  const mean = (sum: number): number | undefined => (evaluated > 0 ? sum / evaluated : undefined);
  const checks = {
    explored: candidate.explored > 0,
    weights: tally.weightCheck.passes() && (baseline?.weightCheck.passes() ?? true),
    missingRewards: !candidate.missing.excludesZero(CHECK_ALPHA),
    rewardRange: candidate.leastReward >= least && candidate.greatestReward <= greatest,
  };
  const loggedValue = mean(candidate.rewards);
  const snips = checks.explored ? tally.value() : undefined;
  const baselineValue = checks.explored ? baseline?.value() : undefined;
  const reference = baseline ? baselineValue : loggedValue;
  const hasEvidence = snips !== undefined;
  const report = present<Omit<EvaluationReport<A>, "warnings">>({
    policy: identityOf(tally.policy),
    baseline: baseline && present({ ...identityOf(baseline.policy), estimatedValue: baselineValue }),
    evaluated,
    units: candidate.lift.units,
    skipped: { ...candidate.skipped },
    agreement: mean(tally.agreement),
    loggedValue,
    estimator: hasEvidence ? "snips" : "none",
    estimatedValue: snips,
    estimates: hasEvidence
      ? { ips: mean(tally.weightedRewards), snips, doublyRobust: mean(candidate.doublyRobust) }
      : {},
    lift: hasEvidence && reference !== undefined ? snips - reference : undefined,
    liftInterval:
      hasEvidence && checks.rewardRange ? candidate.lift.interval(alpha / comparisons, greatest - least) : undefined,
    effectiveSampleSize: tally.squaredWeights > 0 ? tally.weights ** 2 / tally.squaredWeights : undefined,
    meanWeight: mean(tally.rawWeights),
    maxWeight: evaluated > 0 ? tally.maxWeight : undefined,
    clipped: tally.clipped,
    unsupported: candidate.withDistribution > 0 ? tally.unsupported / candidate.withDistribution : undefined,
    observedRewards: evaluated > 0 ? [candidate.leastReward, candidate.greatestReward] : undefined,
    rewardCoverage: coverageOf(candidate, table),
    checks,
    settings: present({ alpha, comparisons, clipWeight: clipWeight < Infinity ? clipWeight : undefined, rewardRange }),
  });
  return Object.assign(report, { warnings: caveats(report, candidate, table) });
}

/** Drops undefined fields, so that a value equals itself after a trip through JSON. */
export function present<Value extends object>(value: Value): Value {
  const kept: Partial<Value> = {};
  for (const key in value) if (value[key] !== undefined) kept[key] = value[key];
  return kept as Value;
}

function identityOf({ id, version }: PolicyIdentity): PolicyIdentity {
  return { id, version };
}

function coverageOf<A>({ coverage }: Candidate<A>, table: ActionTable<A>): RewardCoverage<A>[] {
  const rows: RewardCoverage<A>[] = [];
  table.actions.forEach((action, slot) => {
    const counts = coverage[slot];
    if (counts) rows.push({ action, ...counts, coverage: counts.rewarded / counts.steps });
  });
  return rows;
}
