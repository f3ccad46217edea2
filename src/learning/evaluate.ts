import { buildReport } from "./build-report.ts";
import { Candidate } from "./candidate.ts";
import { pagesOf, warningsOf } from "./pages.ts";
import { checkPolicy, type Policy } from "./policy.ts";
import type { EvaluationOptions, EvaluationReport } from "./report.ts";
import { checkTrajectory, Row } from "./row.ts";
import { requireOption, settingsOf } from "./settings.ts";
import type { Trajectory, TrajectorySource } from "./trajectory.ts";
import { UnitNumbers } from "./unit-numbers.ts";

/** An evaluation in progress. Its memory grows with named units and distinct actions, and not with steps. */
export interface Evaluator<A = string> {
  /** How many steps it has been given, skipped ones included. */
  readonly steps: number;
  add(trajectory: Trajectory<A>): void;
  /** One for each candidate, on the steps so far. Looking often does not weaken the interval. */
  reports(): EvaluationReport<A>[];
}

export interface StreamedEvaluationOptions<A = string> extends EvaluationOptions<A> {
  readonly signal?: AbortSignal;
  /** Called, and awaited, after each page. */
  readonly onProgress?: (evaluator: Pick<Evaluator<A>, "steps" | "reports">) => unknown;
}

/** For a log that is still growing, or a caller with a loop of its own. The candidates share `alpha`. */
export function createEvaluator<A = string>(
  policies: readonly Policy<A>[],
  options: EvaluationOptions<A> = {},
): Evaluator<A> {
  requireOption(
    Array.isArray(policies) && policies.length > 0,
    "candidates",
    "a list of one or more policies",
    policies,
  );
  for (const policy of policies) checkPolicy("A candidate", policy);
  const settings = settingsOf(options, policies.length);
  const candidates = policies.map((policy) => new Candidate(policy, settings));
  const units = new UnitNumbers();
  const row = new Row<A>();
  const evaluator = {
    steps: 0,
    add(trajectory: Trajectory<A>): void {
      checkTrajectory(trajectory);
      const unit = units.of(trajectory.unit);
      for (const step of trajectory.steps) {
        row.read(trajectory, step);
        for (const candidate of candidates) candidate.add(row, unit);
        evaluator.steps++;
      }
    },
    reports: (): EvaluationReport<A>[] => candidates.map((candidate) => buildReport(candidate, row.table)),
  };
  return evaluator;
}

/** Evaluates several candidates in one pass. They share `alpha`, so trying more does not promote more by luck. */
export async function evaluatePolicies<A = string>(
  source: TrajectorySource<A>,
  candidates: readonly Policy<A>[],
  { signal, onProgress, ...options }: StreamedEvaluationOptions<A> = {},
): Promise<EvaluationReport<A>[]> {
  const evaluator = createEvaluator(candidates, options);
  for await (const page of pagesOf(source, signal)) {
    for (const trajectory of page) evaluator.add(trajectory);
    await onProgress?.(evaluator);
  }
  return evaluator.reports().map((report) => ({ ...report, warnings: [...warningsOf(source), ...report.warnings] }));
}

/**
 * Estimates, from a log that other policies wrote, the reward that `candidate` would have earned.
 *
 * @example
 * const report = await evaluatePolicy(trajectories(loom.events(), { decision: "route" }), candidate);
 */
export async function evaluatePolicy<A = string>(
  source: TrajectorySource<A>,
  candidate: Policy<A>,
  options?: StreamedEvaluationOptions<A>,
): Promise<EvaluationReport<A>> {
  const [report] = await evaluatePolicies(source, [candidate], options);
  return report as EvaluationReport<A>;
}
