/** What a run has spent on models, and when that stops it. */

import type { ReportedUsage } from "../runtime/json-model.ts";

export interface Budget {
  /** Default 25. A turn that ends in a refusal counts too. */
  readonly turns?: number;
  /** For the whole run, selections and arguments together. */
  readonly maxInputTokens?: number;
  /** How often rejected arguments are generated again in one turn. Default 2. */
  readonly repairs?: number;
}

export interface LoopStopBudgetUnobservable {
  readonly name: string;
  readonly reason: string;
}

export interface LoopStopMaxInputTokens {
  readonly limit: number;
  readonly reported: number;
}

export type LoopStop =
  | ({ readonly kind: "budget-unobservable" } & LoopStopBudgetUnobservable)
  | ({ readonly kind: "max-input-tokens" } & LoopStopMaxInputTokens);

/** A count of tokens is null once any call in it has reported none. */
export interface Usage {
  readonly modelCalls: number;
  readonly inputTokens: number | null;
  readonly outputTokens: number | null;
}

export const NO_USAGE: Usage = Object.freeze({ modelCalls: 0, inputTokens: 0, outputTokens: 0 });

export function usageOfCall({ inputTokens, outputTokens }: ReportedUsage = {}): Usage {
  return { modelCalls: 1, inputTokens: tokenCount(inputTokens), outputTokens: tokenCount(outputTokens) };
}

/** Providers fill in 0 for a count that the server left out, and no prompt or answer is that short. */
function tokenCount(reported: number | undefined): number | null {
  return reported !== undefined && Number.isSafeInteger(reported) && reported > 0 ? reported : null;
}

export function addUsage(a: Usage, b: Usage = NO_USAGE): Usage {
  return {
    modelCalls: a.modelCalls + b.modelCalls,
    inputTokens: addCounts(a.inputTokens, b.inputTokens),
    outputTokens: addCounts(a.outputTokens, b.outputTokens),
  };
}

function addCounts(a: number | null, b: number | null): number | null {
  return a === null || b === null ? null : a + b;
}

export function loopStop(limit: number | undefined, { inputTokens }: Usage): LoopStop | undefined {
  if (limit === undefined) return undefined;
  if (inputTokens === null) {
    return { kind: "budget-unobservable", name: "max-input-tokens", reason: "A model call reported no input tokens." };
  }
  return inputTokens > limit ? { kind: "max-input-tokens", limit, reported: inputTokens } : undefined;
}
