import type { LoomError } from "../runtime/errors.ts";
import type { DecisionRef } from "./decision-links.ts";
import type { VoteSummary } from "./vote-fold.ts";
import type { Settled } from "./vote-log.ts";

export interface RecordedReward {
  readonly decision: DecisionRef;
  readonly key: string;
  readonly score: number;
  readonly summary: VoteSummary;
}

export interface Unsettled {
  readonly decision: DecisionRef;
  readonly reason: "not-terminal" | "contended" | "failed";
  readonly error?: unknown;
}

/** What one call did. Each decision is in exactly one list. */
export interface Settlement {
  /** Settlers that run at once may each list a decision. It still has one outcome. */
  readonly recorded: RecordedReward[];
  readonly alreadySettled: { readonly decision: DecisionRef; readonly status: Settled["status"] }[];
  /** To be passed to a later call. */
  readonly deferred: Unsettled[];
  /** Given up on for good, with no reward. */
  readonly abandoned: Unsettled[];
  readonly refused: { readonly decision: DecisionRef; readonly error: LoomError }[];
}

export function emptySettlement(): Settlement {
  return { recorded: [], alreadySettled: [], deferred: [], abandoned: [], refused: [] };
}
