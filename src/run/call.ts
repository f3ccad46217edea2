import type { StepAttempt } from "../runtime/flow.ts";
import { addUsage, NO_USAGE, type ReportedUsage, type Usage, usageOfCall } from "./budget.ts";

/** What a selector or an argument generator works with. It runs inside a step, so it may do I/O. */
export interface Call {
  readonly signal: AbortSignal;
  /** Counts one call to a model of your own against the run's budget. */
  reportUsage(usage: ReportedUsage): void;
}

export class MeteredCall implements Call {
  readonly #attempt: Pick<StepAttempt, "signal">;
  readonly #started = performance.now();
  /** Undefined until a model is called, which keeps it out of the log. */
  usage: Usage | undefined;

  constructor(attempt: Pick<StepAttempt, "signal">) {
    this.#attempt = attempt;
  }

  get signal(): AbortSignal {
    return this.#attempt.signal;
  }

  get latencyMs(): number {
    return Math.round(performance.now() - this.#started);
  }

  readonly reportUsage = (reported: ReportedUsage): void => {
    this.usage = addUsage(this.usage ?? NO_USAGE, usageOfCall(reported));
  };
}
