/** What selectors and argument generators are shown. None of it gives them a way to act. */

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Context } from "../runtime/events.ts";
import type { Call } from "../runtime/json-model.ts";
import type { Action } from "./governor.ts";

export type TurnOutcome =
  | "executed"
  /** The effect threw. */
  | "failed"
  /** The case moved after admission, so the effect was not tried (again). An earlier attempt may have moved it. */
  | "superseded"
  | "not-in-catalogue"
  | "invalid-arguments"
  | "denied"
  | "approval-timed-out"
  | "stale-revision"
  | "not-in-frontier"
  /** The token budget ended the run in this turn. */
  | "stopped";

export interface PastTurn {
  /** From 1. */
  readonly turn: number;
  /** Absent when the selector named nothing in the catalogue. */
  readonly action?: string;
  readonly outcome: TurnOutcome;
  readonly arguments?: unknown;
  readonly result?: unknown;
  /** Why nothing was executed: an approver's words, a schema's complaint or an error's message. */
  readonly reason?: string;
}

export interface Situation {
  readonly context: Context;
  /** The latest turns, oldest first. */
  readonly history: readonly PastTurn[];
}

export type OfferedAction = Omit<Action, "schema">;

export interface Catalogue extends Situation {
  readonly actions: readonly OfferedAction[];
}

export interface ArgumentTask extends Situation {
  readonly action: { readonly name: string; readonly description: string; readonly schema: StandardSchemaV1 };
  /** This turn's earlier answers, as text, and what the schema said of each. */
  readonly rejected: readonly { readonly answer: string; readonly problem: string }[];
}

/** Returns input for the action's schema, or a promise of it. */
export type ArgumentGenerator = (task: ArgumentTask, call: Call) => unknown;
