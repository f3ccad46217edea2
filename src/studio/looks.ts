import type { EvaluationReport, Evaluator } from "../learning/index.ts";
import type { Look } from "./protocol.ts";

/** Each look comes this much later than the last, so a log of any length takes a few hundred. */
const GROWTH = 1.025;

function lookAt({ evaluated: steps, lift, liftInterval }: EvaluationReport<unknown>): Look[] {
  return lift === undefined || !liftInterval ? [] : [{ steps, lift, ...liftInterval }];
}

/** Keeps the gate's interval for each candidate as the steps accumulate. */
export class LookRecorder {
  readonly #looks: Look[][] = [];
  #due = 0;

  consider(evaluator: Pick<Evaluator<unknown>, "steps" | "reports">): void {
    if (evaluator.steps < this.#due) return;
    const reports = evaluator.reports();
    // A trained candidate starts halfway through the log, and its interval changes fastest then.
    const youngest = Math.min(...reports.map(({ evaluated }) => evaluated || evaluator.steps));
    this.#due = evaluator.steps + youngest * (GROWTH - 1);
    reports.forEach((report, i) => {
      const looks = this.#looks[i] ?? [];
      this.#looks[i] = looks;
      if (report.evaluated >= (looks.at(-1)?.steps ?? 0) * GROWTH) looks.push(...lookAt(report));
    });
  }

  /** The looks at one candidate, ending with `report`. */
  upTo(report: EvaluationReport<unknown>, candidate: number): Look[] {
    return [...(this.#looks[candidate] ?? []).filter(({ steps }) => steps < report.evaluated), ...lookAt(report)];
  }
}
