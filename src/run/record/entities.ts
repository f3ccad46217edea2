/** What a run record holds, and the rows that its views give. */

import type { ArgumentRequestId, CatalogueId, SelectionId, SelectionRecordId, TurnId } from "./ids.ts";

export const ENTRY_STATUSES = ["Admissible", "ApprovalRequired"] as const;
export type CatalogueEntryStatus = (typeof ENTRY_STATUSES)[number];

export const STRATEGIES = ["ReasoningModel", "FastTyped", "Rule", "Hybrid"] as const;
export type SelectionStrategy = (typeof STRATEGIES)[number];

/** A selection starts as `Selected` and moves at most once. */
export type SelectionState = "Selected" | "Admitted" | "Overruled" | "Refused";

export interface CatalogueEntry {
  readonly action: string;
  readonly status: CatalogueEntryStatus;
}

export interface ActionCatalogue {
  readonly catalogue_id: CatalogueId;
  readonly turn_id: TurnId;
  readonly frontier: string;
  readonly case_revision: number;
  readonly entries: readonly CatalogueEntry[];
  readonly state: "Projected";
}

export interface Selection {
  readonly selection_id: SelectionId;
  readonly catalogue_id: CatalogueId;
  readonly action: string;
  readonly confidence?: number;
  readonly strategy: SelectionStrategy;
  readonly case_revision: number;
  readonly replaced_by?: SelectionId;
  readonly state: SelectionState;
}

export interface SelectionRecord {
  readonly selection_record_id: SelectionRecordId;
  readonly selection_id: SelectionId;
  readonly strategy: SelectionStrategy;
  readonly candidate_count: number;
  readonly chosen_action: string;
  readonly confidence?: number;
  readonly fell_back_to?: SelectionStrategy;
  readonly latency_ms: number;
  /** Null when a model was called and reported no count. */
  readonly input_tokens: number | null;
  readonly output_tokens: number | null;
  readonly state: "Recorded";
}

export interface ArgumentRequest {
  readonly argument_request_id: ArgumentRequestId;
  readonly selection_id: SelectionId;
  readonly state: "Requested";
}

export type CatalogueRow = Pick<ActionCatalogue, "catalogue_id" | "case_revision" | "state">;
export type SelectionRow = Omit<Selection, "confidence">;
export type SelectionRecordRow = Omit<SelectionRecord, "confidence">;
