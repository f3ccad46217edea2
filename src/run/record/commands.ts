/** The six commands of a run record, and every answer that each can get. */

import type { ActionCatalogue, ArgumentRequest, Selection, SelectionRecord, SelectionState } from "./entities.ts";
import type { ArgumentRequestId, CatalogueId, SelectionId, SelectionRecordId, TurnId } from "./ids.ts";

interface CommandFields {
  ProjectCatalogue: Omit<ActionCatalogue, "state">;
  SelectAction: Omit<Selection, "state" | "replaced_by">;
  RecordSelection: Omit<SelectionRecord, "state">;
  OverruleSelection: { selection_id: SelectionId; replacement_id: SelectionId };
  RequestArguments: Omit<ArgumentRequest, "state">;
  RevalidateSelection: { selection_id: SelectionId; case_revision: number; frontier_actions: readonly string[] };
}

interface EventFields {
  CatalogueProjected: { catalogue_id: CatalogueId; turn_id: TurnId; case_revision: number };
  ActionSelected: { selection_id: SelectionId; catalogue_id: CatalogueId; action: string };
  SelectionRecorded: { selection_record_id: SelectionRecordId; selection_id: SelectionId };
  SelectionOverruled: { selection_id: SelectionId; replacement_id: SelectionId };
  ArgumentsRequested: { argument_request_id: ArgumentRequestId; selection_id: SelectionId };
  SelectionAdmitted: { selection_id: SelectionId; case_revision: number };
  /** `case_revision` is where the case stands now. */
  SelectionStale: { selection_id: SelectionId; selection_revision: number; case_revision: number };
  SelectionNotInFrontier: { selection_id: SelectionId; action: string };
}

interface ErrorFields {
  CatalogueExists: { catalogue_id: CatalogueId };
  CatalogueNotFound: { catalogue_id: CatalogueId };
  CatalogueRevisionMismatch: { catalogue_id: CatalogueId; case_revision: number; catalogue_revision: number };
  ActionNotInCatalogue: { action: string };
  SelectionExists: { selection_id: SelectionId };
  SelectionNotFound: { selection_id: SelectionId };
  SelectionNotSelected: { selection_id: SelectionId };
  SelectionStateConflict: { state: SelectionState };
  SelectionRecordExists: { selection_record_id: SelectionRecordId };
}

type Tagged<Fields, Type extends keyof Fields> = { [T in Type]: Readonly<{ type: T } & Fields[T]> }[Type];

export type RunCommandType = keyof CommandFields;
export type RunCommand<Type extends RunCommandType = RunCommandType> = Tagged<CommandFields, Type>;
export type RunEvent<Type extends keyof EventFields = keyof EventFields> = Tagged<EventFields, Type>;
export type RunError<Type extends keyof ErrorFields = keyof ErrorFields> = Tagged<ErrorFields, Type>;

interface Emits<Outcome extends string, Type extends keyof EventFields> {
  readonly outcome: Outcome;
  readonly event: RunEvent<Type>;
  readonly error?: undefined;
}

interface Refuses<Outcome extends string, Type extends keyof ErrorFields> {
  readonly outcome: Outcome;
  readonly error: RunError<Type>;
  readonly event?: undefined;
}

export type SelectionUnknown = Refuses<"selection-unknown", "SelectionNotFound">;
export type WrongState = Refuses<"wrong-state", "SelectionStateConflict">;

interface Results {
  ProjectCatalogue: Refuses<"catalogue-exists", "CatalogueExists"> | Emits<"projected", "CatalogueProjected">;
  SelectAction:
    | Refuses<"selection-exists", "SelectionExists">
    | Refuses<"catalogue-unknown", "CatalogueNotFound">
    | Refuses<"not-in-catalogue", "ActionNotInCatalogue">
    | Refuses<"revision-mismatch", "CatalogueRevisionMismatch">
    | Emits<"selected", "ActionSelected">;
  RecordSelection:
    | Refuses<"record-exists", "SelectionRecordExists">
    | SelectionUnknown
    | Emits<"recorded", "SelectionRecorded">;
  OverruleSelection: SelectionUnknown | WrongState | Emits<"overruled", "SelectionOverruled">;
  RequestArguments:
    | SelectionUnknown
    | Refuses<"selection-not-selected", "SelectionNotSelected">
    | Emits<"requested", "ArgumentsRequested">;
  RevalidateSelection:
    | SelectionUnknown
    | WrongState
    | Emits<"stale-revision", "SelectionStale">
    | Emits<"not-in-frontier", "SelectionNotInFrontier">
    | Emits<"admitted", "SelectionAdmitted">;
}

export type CommandResult<Type extends RunCommandType = RunCommandType> = Results[Type];
