/** What the server tells the page. All of it is plain JSON. */

import type { EventType, ExecutionSummary, PinEntry, Principal } from "../index.ts";
import type { EvaluationReport, LogSummary, PolicyIdentity, PolicyManifest, Verdict } from "../learning/index.ts";
import type { PendingApproval, SelectionRecordRow, SelectionState, TurnSummary, Usage } from "../run/index.ts";

export interface Launch {
  readonly label: string;
  readonly readOnly: boolean;
  readonly by?: string;
  readonly principal?: Principal;
  readonly policies: readonly CandidateName[];
}

export interface Progress {
  readonly task: string;
  /** From 0 to 1, by the place in the store that the scan has reached. */
  readonly fraction: number;
  readonly executions: number;
}

/** One line of a long request's answer. The last has `result` or `error`. */
export interface JobUpdate<Result> {
  readonly progress?: Progress;
  readonly partial?: Result;
  readonly result?: Result;
  readonly error?: string;
}

export interface DatedSummary extends LogSummary<unknown> {
  readonly readAt: number;
}

export interface CandidateName {
  /** How a link or a request names it. */
  readonly spec: string;
  readonly label: string;
}

/** The gate's interval after `steps` evaluated steps. */
export interface Look {
  readonly steps: number;
  readonly lift: number;
  readonly lower: number;
  readonly upper: number;
}

export interface JudgedCandidate extends CandidateName {
  /** False for a policy that is code, which cannot be pinned. */
  readonly portable: boolean;
  /** How it was trained, when that was done here. */
  readonly note?: string;
  readonly report: EvaluationReport<unknown>;
  readonly verdict: Verdict;
  readonly looks: readonly Look[];
}

export interface Evaluation {
  readonly id: string;
  readonly decision: string;
  readonly pin: string;
  /** Where the pin's history ended when this began. */
  readonly revision: number;
  readonly minLift: number;
  /** Why a candidate that passes cannot be promoted on this evaluation. */
  readonly notPromotable?: string;
  readonly candidates: readonly JudgedCandidate[];
}

export interface PromotionResult {
  readonly verdict: Verdict;
  /** Absent when the gate refused. */
  readonly revision?: number;
}

export interface PinRow extends Omit<PinEntry, "manifest"> {
  /** False once every pin is rolled back. */
  readonly serving: boolean;
  readonly policy?: PolicyIdentity;
  readonly evidence?: Partial<Pick<PolicyManifest["evidence"], "evaluated" | "lift" | "liftInterval" | "baseline">>;
  /** The share of choices that explore while it serves. */
  readonly floor?: number;
  /** Whether it holds a policy that can be evaluated again. */
  readonly loadable: boolean;
}

export interface ExecutionPage {
  readonly executions: readonly ExecutionSummary[];
  readonly more: boolean;
}

export interface Alternative {
  readonly action: string;
  readonly chosen: boolean;
  readonly probability?: number;
}

export interface TimelineEntry {
  readonly seq: number;
  readonly at: number;
  readonly type: EventType;
  readonly description: string;
  /** What the event holds. A value that comes without its text is asked for when it is opened. */
  readonly values: readonly { readonly name: string; readonly text?: string }[];
  /** Another execution that it names. */
  readonly related?: string;
  readonly decision?: {
    readonly alternatives: readonly Alternative[];
    readonly unlisted: number;
    /** Whether it has a propensity. */
    readonly weighable: boolean;
    readonly unit?: string;
  };
}

export interface TurnRow extends Partial<Omit<TurnSummary, "selectionId">> {
  readonly state?: SelectionState;
  readonly record?: SelectionRecordRow;
  /** Why a hybrid asked its fallback, where it did. */
  readonly fallback?: string;
}

export interface GovernedRun {
  /** Empty for an execution that is no governed run. */
  readonly turns: readonly TurnRow[];
  readonly usage: Usage;
  readonly approvals: readonly Approval[];
}

export type Approval = Omit<PendingApproval, "arguments">;

export interface ExecutionDetail {
  readonly execution: ExecutionSummary;
  readonly entries: readonly TimelineEntry[];
  /** How many events it has in all. */
  readonly total: number;
  readonly pageSize: number;
  /** The `seq` that this page begins after, and the one that the next does, if there is a next. */
  readonly from: number;
  readonly next?: number;
  readonly hasChildren: boolean;
}
