/** Counting what models are asked inside a step, the attempts that fail included. */

import type { StepAttempt } from "../runtime/flow.ts";
import type { Call, ReportedUsage } from "../runtime/json-model.ts";
import { addUsage, NO_USAGE, type Usage, usageOfCall } from "./budget.ts";

/** A step's memo: what all its attempts have spent so far. */
interface Spent {
  readonly usage: Usage;
  /** Calls that a model has been sent and has not answered. */
  readonly unanswered: number;
}

const NOTHING: Spent = { usage: NO_USAGE, unanswered: 0 };

/** One attempt's account. It keeps the memo up to date, since the attempt can be cut off at any moment. */
export class Meter {
  readonly attempt: StepAttempt;
  readonly #earlier: Spent | undefined;
  #latest: Usage | undefined;

  constructor(attempt: StepAttempt) {
    this.attempt = attempt;
    this.#earlier = attempt.memo as Spent | undefined;
  }

  add(call: Usage | undefined, unanswered: number = 0): void {
    const spent = (this.attempt.memo as Spent | undefined) ?? NOTHING;
    this.attempt.memo = { usage: addUsage(spent.usage, call), unanswered: spent.unanswered + unanswered };
    this.#latest = call ?? this.#latest;
  }

  /** What earlier attempts spent. A call that was cut off is charged the input of the one that repeated it. */
  get wasted(): Usage | undefined {
    if (!this.#earlier) return undefined;
    const { usage, unanswered } = this.#earlier;
    if (unanswered === 0) return usage;
    const each = this.#latest?.inputTokens ?? null;
    return addUsage(usage, { modelCalls: unanswered, inputTokens: each && each * unanswered, outputTokens: null });
  }
}

/** Measures the time and tokens of one selection, or of one try at arguments. */
export class MeteredCall implements Call {
  readonly meter: Meter;
  readonly #started = performance.now();
  /** Undefined until a model is called, which keeps it out of the log. */
  usage: Usage | undefined;

  constructor(meter: Meter) {
    this.meter = meter;
  }

  get signal(): AbortSignal {
    return this.meter.attempt.signal;
  }

  get latencyMs(): number {
    return Math.round(performance.now() - this.#started);
  }

  readonly reportUsage = (reported: ReportedUsage): void => {
    const call = usageOfCall(reported);
    this.usage = addUsage(this.usage ?? NO_USAGE, call);
    this.meter.add(call);
  };
}

/** A model's answer. If the attempt times out first, the provider still bills the prompt. */
export async function awaitAnswer<Answer>(call: Call, answer: Promise<Answer>): Promise<Answer> {
  const { meter } = call as Partial<MeteredCall>;
  meter?.add(undefined, 1);
  try {
    return await answer;
  } finally {
    meter?.add(undefined, -1);
  }
}
