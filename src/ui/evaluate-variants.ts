import { thresholdsOf } from "../learning/gate.ts";
import {
  createEvaluator,
  type EvaluationReport,
  type Events,
  type GateThresholds,
  pagesOf,
  promotionGate,
  type Trajectory,
  trajectories,
  type Verdict,
} from "../learning/index.ts";
import { fixed } from "../policies/index.ts";
import { show } from "../runtime/limits.ts";
import { rewardKeyPrefix } from "./settle-rewards.ts";

export interface ReportOptions {
  readonly thresholds?: GateThresholds;
  /** Judges a log whose every choice was certain as if it had been random. The gate's promise then does not hold. */
  readonly allowDeterministicLogging?: boolean;
  readonly signal?: AbortSignal;
  /** Called, and awaited, after each page with the number of decisions read so far. */
  readonly onProgress?: (decisions: number) => unknown;
}

export interface EvaluateVariantsOptions<Variant extends string = string> extends ReportOptions {
  readonly rewardId: string;
  /** The name of the variant decision. Default "variant", which is the planner's. */
  readonly decision?: string;
  /** Default: all that the log offered. Naming them lets the log stream past, where otherwise it is held in memory. */
  readonly variants?: readonly Variant[];
}

export interface VariantRow<Variant extends string = string> {
  readonly variant: Variant;
  /** The decisions that chose it, and how many of those have their reward. */
  readonly served: number;
  readonly settled: number;
  /** Of always choosing it, over the decisions that offered it. */
  readonly report: EvaluationReport;
  readonly verdict: Verdict;
}

/** Plain JSON. */
export interface VariantsReport<Variant extends string = string> {
  /** Best estimate first. */
  readonly rows: readonly VariantRow<Variant>[];
  /** The best variant of those that pass the gate. */
  readonly winner?: Variant;
  /** Why there is no winner, or why this one may not be trusted. */
  readonly reasons: readonly string[];
}

type Pages = AsyncIterable<readonly Trajectory[]> | Iterable<readonly Trajectory[]>;

const DETERMINISTIC =
  "The logging policy was deterministic: every variant was chosen with propensity 1, so no estimate is unbiased.";

/** Evaluates "always this variant" for each one. They share the gate's 5%, so more variants win no more by luck. */
export async function evaluateVariants<const Variant extends string = string>(
  events: Events,
  options: EvaluateVariantsOptions<Variant>,
): Promise<VariantsReport<Variant>> {
  const { allowDeterministicLogging = false, decision = "variant" } = options;
  const thresholds = thresholdsOf(options.thresholds);
  const pages = variantPages(events, decision, options);
  if (options.variants && !allowDeterministicLogging) return judge(pages, options.variants, thresholds);

  const log: Trajectory[] = [];
  for await (const page of pages) for (const trajectory of page) log.push(trajectory);
  const steps = log.flatMap((trajectory) => trajectory.steps);
  const offered = new Set<unknown>();
  for (const { actions } of steps) for (const action of actions) offered.add(action);
  const variants = options.variants ?? [...offered].filter((action): action is Variant => typeof action === "string");
  if (variants.length === 0)
    return { rows: [], reasons: [`The log has no decision ${show(decision)} among variants.`] };

  const logged = steps.filter(({ propensity }) => propensity !== undefined);
  const deterministic = logged.length > 0 && logged.every(({ propensity }) => propensity === 1);
  if (!deterministic || !allowDeterministicLogging) return judge([log], variants, thresholds);
  const report = await judge([asIfRandom(log)], variants, thresholds);
  const caution = `${DETERMINISTIC} These compare plain means, and whatever steered the choice may explain the gap.`;
  return { ...report, reasons: [caution, ...report.reasons] };
}

async function* variantPages(
  events: Events,
  decision: string,
  options: EvaluateVariantsOptions,
): AsyncGenerator<Trajectory[]> {
  const prefix = rewardKeyPrefix(options.rewardId);
  const log = trajectories(events, {
    decision,
    // Flow code can pick any key, but the runtime stamps what it records as "flow".
    outcome: ({ key, by, decisionId }) => key.startsWith(prefix) && decisionId !== undefined && !!by && by !== "flow",
  });
  let read = 0;
  let first: Trajectory | undefined;
  for await (const page of pagesOf(log, options.signal)) {
    yield page.map((trajectory) => {
      read += trajectory.steps.length;
      if (first?.executionId !== trajectory.executionId) first = trajectory;
      return first === trajectory ? trajectory : { ...trajectory, unit: first.unit ?? trajectory.executionId };
    });
    await options.onProgress?.(read);
  }
}

async function judge<Variant extends string>(
  pages: Pages,
  variants: readonly Variant[],
  thresholds: GateThresholds,
): Promise<VariantsReport<Variant>> {
  const tallies = variants.map((variant) => {
    const evaluator = createEvaluator([fixed(variant)], { comparisons: variants.length });
    return { variant, evaluator, served: 0, settled: 0 };
  });
  for await (const page of pages) {
    for (const tally of tallies) {
      for (const trajectory of page) {
        const steps = trajectory.steps.filter(({ actions }) => actions.includes(tally.variant));
        tally.evaluator.add(steps.length === trajectory.steps.length ? trajectory : { ...trajectory, steps });
        for (const { action, reward } of steps) {
          if (action === tally.variant) tally.served++;
          if (action === tally.variant && reward !== undefined) tally.settled++;
        }
      }
    }
  }
  const rows = tallies.map(({ evaluator, ...counts }): VariantRow<Variant> => {
    const report = evaluator.reports()[0] as EvaluationReport;
    return { ...counts, report, verdict: promotionGate(report, thresholds) };
  });
  rows.sort((a, b) => (b.report.estimatedValue ?? -1) - (a.report.estimatedValue ?? -1));
  const winner = rows.find(({ verdict }) => verdict.ok)?.variant;
  return winner === undefined ? { rows, reasons: reasonsFor(rows) } : { rows, winner, reasons: [] };
}

function reasonsFor(rows: readonly VariantRow[]): string[] {
  if (rows.every(({ settled }) => settled === 0))
    return ["No variant decision has a settled reward yet. Settle some first."];
  const evaluated = rows.filter(({ report }) => report.evaluated > 0);
  if (evaluated.length > 0 && evaluated.every(({ report }) => !report.checks.explored)) {
    return [`${DETERMINISTIC} Log with a policy that explores.`];
  }
  return rows.flatMap(({ variant, verdict }) => verdict.reasons.map((reason) => `${variant}: ${reason}`));
}

/** Gives each choice its variant's share of the log as a propensity. */
function asIfRandom(log: readonly Trajectory[]): Trajectory[] {
  const counts = new Map<string, number>();
  for (const { action, propensity } of log.flatMap(({ steps }) => steps)) {
    if (propensity !== undefined) counts.set(action, (counts.get(action) ?? 0) + 1);
  }
  return log.map((trajectory) => ({
    ...trajectory,
    steps: trajectory.steps.map((step) => {
      if (step.propensity === undefined) return step;
      const shares = step.actions.map((action) => counts.get(action) ?? 0);
      const total = shares.reduce((sum, share) => sum + share, 0);
      const probabilities = shares.map((share) => share / total);
      return { ...step, probabilities, propensity: probabilities[step.actions.indexOf(step.action)] };
    }),
  }));
}
