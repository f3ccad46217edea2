import type { StepAttempt } from "../runtime/flow.ts";
import type { Call, ReportedUsage } from "../runtime/json-model.ts";
import { addUsage, NO_USAGE, type Usage, usageOfCall } from "./budget.ts";

/** Measures the time and tokens of one selection, or of one try at arguments. */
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
