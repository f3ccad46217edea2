import { LimitExceededError } from "../runtime/errors.ts";
import { TOO_MANY_ACTIONS } from "./caveats.ts";
import { Credit, type CreditOptions } from "./credit.ts";
import { DecisionTally } from "./decision-tally.ts";
import type { Events } from "./event-pages.ts";
import { pagesOf, warningsOf } from "./pages.ts";
import { checkTrajectory } from "./row.ts";
import { refuseUnknownOptions, requireOption, rewardRangeOf } from "./settings.ts";
import type { LogSummary, SummaryOptions } from "./summary.ts";
import { creditedPages } from "./trajectories.ts";
import type { TrajectorySource } from "./trajectory.ts";
import { UnitNumbers } from "./unit-numbers.ts";

const MAX_DECISION_NAMES = 10_000;

class Summarizer<A> {
  readonly #options: SummaryOptions;
  readonly #tallies = new Map<string, DecisionTally<A>>();

  constructor(options: SummaryOptions) {
    const { periods = 2 } = options;
    requireOption(Number.isInteger(periods) && periods >= 2, "periods", "a whole number of at least 2", periods);
    this.#options = options;
  }

  tally(name: string): DecisionTally<A> {
    const known = this.#tallies.get(name);
    if (known) return known;
    if (this.#tallies.size === MAX_DECISION_NAMES) {
      throw new LimitExceededError(
        `This log has over ${MAX_DECISION_NAMES} decision names. Choose some with "decision".`,
      );
    }
    const tally = new DecisionTally<A>(name, this.#options.periods);
    this.#tallies.set(name, tally);
    return tally;
  }

  async read(source: TrajectorySource<A>, keysChosen: boolean): Promise<LogSummary<A>> {
    const { signal, onProgress } = this.#options;
    const range = rewardRangeOf(this.#options.rewardRange);
    const units = new UnitNumbers();
    let steps = 0;
    for await (const page of pagesOf(source, signal)) {
      for (const trajectory of page) {
        checkTrajectory(trajectory);
        const unit = units.of(trajectory.unit);
        for (const step of trajectory.steps) this.tally(step?.name ?? step?.decisionId).add(trajectory, step, unit);
        steps += trajectory.steps.length;
      }
      await onProgress?.(steps);
    }
    const tallies = [...this.#tallies.values()];
    return {
      steps,
      decisions: tallies.map((tally) => tally.summary(range, keysChosen)).sort((a, b) => b.steps - a.steps),
      warnings: [...warningsOf(source), ...(tallies.some(({ row }) => row.table.overflowed) ? [TOO_MANY_ACTIONS] : [])],
    };
  }
}

/** Says, in one pass and with no candidate, what each decision in a log did and whether it can be learned from. */
export async function summarizeLog<A = string>(
  events: Events,
  { rewardRange, periods, signal, onProgress, ...options }: CreditOptions & SummaryOptions = {},
): Promise<LogSummary<A>> {
  const summarizer = new Summarizer<A>({ rewardRange, periods, signal, onProgress });
  const credit = new Credit<A>(options);
  credit.onReward = (name, key) => summarizer.tally(name).noteOutcome(key);
  const summary = await summarizer.read({ pages: () => creditedPages(events, credit) }, options.outcome !== undefined);
  return { ...summary, warnings: [...credit.unmatched(), ...summary.warnings] };
}

/** The same summary, of steps that already have their rewards, such as the rows of a file. */
export async function summarizeTrajectories<A = string>(
  source: TrajectorySource<A>,
  { rewardRange, periods, signal, onProgress, ...unknown }: SummaryOptions = {},
): Promise<LogSummary<A>> {
  refuseUnknownOptions("summarizeTrajectories", unknown);
  return new Summarizer<A>({ rewardRange, periods, signal, onProgress }).read(source, true);
}
