import { failedChecks } from "./caveats.ts";
import type { EvaluationReport, Interval } from "./report.ts";
import { refuseUnknownOptions, requireOption } from "./settings.ts";
import { counted, formatCount, signed } from "./wording.ts";

export interface GateThresholds {
  /** Default 1,000. */
  readonly minSteps?: number;
  /** In reward units. Default 0. A negative one asks for "at most this much worse". */
  readonly minLift?: number;
  /** Default a tenth of `minSteps`. */
  readonly minEffectiveSamples?: number;
}

export interface Verdict {
  readonly ok: boolean;
  /** Why not, and what would change that. Empty when `ok`. */
  readonly reasons: readonly string[];
}

export function thresholdsOf(thresholds: GateThresholds = {}): Required<GateThresholds> {
  const { minSteps = 1000, minLift = 0, minEffectiveSamples = minSteps / 10, ...unknown } = thresholds;
  refuseUnknownOptions("The gate", unknown);
  for (const [name, count] of Object.entries({ minSteps, minEffectiveSamples })) {
    requireOption(Number.isFinite(count) && count >= 0, name, "a finite number of at least 0", count);
  }
  requireOption(Number.isFinite(minLift), "minLift", "a finite number", minLift);
  return { minSteps, minLift, minEffectiveSamples };
}

/**
 * Says whether a report is evidence enough to serve its candidate. With the defaults, one that is no
 * better is promoted in at most 5% of histories, however often the gate is asked while the log grows.
 */
export function promotionGate(report: EvaluationReport<unknown>, thresholds?: GateThresholds): Verdict {
  const isReport = typeof report?.evaluated === "number" && typeof report.checks === "object";
  requireOption(isReport, "The gate's report", "the awaited result of evaluatePolicy", report);
  const { minSteps, minLift, minEffectiveSamples } = thresholdsOf(thresholds);
  const { evaluated, effectiveSampleSize = 0, lift, liftInterval } = report;
  const reasons = failedChecks(report);
  const sound = reasons.length === 0;
  const needed = Math.max(1, Math.ceil(minSteps));
  if (evaluated < needed) {
    const found = evaluated === 0 ? "No step" : `Only ${counted(evaluated, "step")}`;
    reasons.push(
      `${found} could be evaluated, and the gate needs ${formatCount(needed)}. Log ${formatCount(needed - evaluated)} more with a propensity and a reward.`,
    );
  }
  if (report.estimator !== "none" && effectiveSampleSize < minEffectiveSamples) {
    reasons.push(
      `The effective sample size is ${formatCount(Math.floor(effectiveSampleSize))}, and the gate needs ${formatCount(Math.ceil(minEffectiveSamples))}. Log more steps, or try the candidate's choices more often.`,
    );
  }
  const shown = lift !== undefined && liftInterval !== undefined;
  const better = shown && liftInterval.lower > minLift && (minLift < 0 || lift > 0);
  if (shown && !better) reasons.push(shortfall(report, lift, liftInterval, minLift, sound));
  return { ok: better && reasons.length === 0, reasons };
}

function shortfall(
  report: EvaluationReport<unknown>,
  lift: number,
  interval: Interval,
  minLift: number,
  sound: boolean,
): string {
  const { lower, upper } = interval;
  const reference = report.baseline ? `baseline "${report.baseline.id}"` : "the logged policy";
  const found = `Lift over ${reference} is ${signed(lift)}, in an interval from ${signed(lower)} to ${signed(upper)}`;
  if (lower > minLift) {
    return `${found}. The estimate weights steps equally and the interval units, so the busiest units do no better. Both must be above 0.`;
  }
  const unmet = `${found}, whose lower end must be above ${signed(minLift)}.`;
  if (!sound) return unmet;
  if (upper <= minLift)
    return `${unmet} Even the upper end is not, so more steps will not help. Try another candidate.`;
  if (lift <= minLift) return `${unmet} More steps will help only if the candidate is better than it looks so far.`;
  const [least, greatest] = report.settings.rewardRange;
  const worstCase = (report.unsupported ?? 0) * ((report.estimatedValue ?? least) - least);
  if (!report.baseline && lift - worstCase <= minLift) {
    return `${unmet} The log says too little of some of the candidate's choices. Log with a policy that tries them more often.`;
  }
  if (lower <= least - greatest) return `${unmet} The log is too short to narrow it. Log more units.`;
  // An interval narrows with the square root of its evidence.
  const more = Math.ceil(report.units * (((lift - lower) / (lift - minLift)) ** 2 - 1));
  if (more > 1000 * report.units)
    return `${unmet} The margin is so slight that a log 1,000 times as long would not show it.`;
  const noun = report.units < report.evaluated ? "more unit" : "more step";
  return `${unmet} If that lift holds, roughly ${counted(Math.max(1, Number(more.toPrecision(2))), noun)} would show it.`;
}
