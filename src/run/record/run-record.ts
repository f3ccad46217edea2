import { InvalidInputError } from "../../runtime/errors.ts";
import type { CommandResult, RunCommand, SelectionUnknown, WrongState } from "./commands.ts";
import type {
  ActionCatalogue,
  ArgumentRequest,
  CatalogueRow,
  Selection,
  SelectionRecord,
  SelectionRecordRow,
  SelectionRow,
} from "./entities.ts";
import type { ArgumentRequestId, CatalogueId, SelectionId, SelectionRecordId } from "./ids.ts";
import { parseCommand } from "./parse-command.ts";

/**
 * What was offered, chosen and admitted in a run, as a state machine with no clock and no storage.
 * A command that is answered with an `error` has changed nothing. Views list oldest first.
 */
export class RunRecord {
  readonly #catalogues = new Map<CatalogueId, ActionCatalogue>();
  readonly #selections = new Map<SelectionId, Selection>();
  readonly #requests = new Map<ArgumentRequestId, ArgumentRequest>();
  readonly #records = new Map<SelectionRecordId, SelectionRecord>();
  readonly #recordOf = new Map<SelectionId, SelectionRecordId>();

  execute<Command extends RunCommand>(command: Command): CommandResult<Command["type"]>;
  execute(input: RunCommand): CommandResult {
    const command = parseCommand(input);
    switch (command.type) {
      case "ProjectCatalogue":
        return this.#project(command);
      case "SelectAction":
        return this.#select(command);
      case "RecordSelection":
        return this.#record(command);
      case "OverruleSelection":
        return this.#overrule(command);
      case "RequestArguments":
        return this.#requestArguments(command);
      case "RevalidateSelection":
        return this.#revalidate(command);
    }
  }

  catalogues(): CatalogueRow[] {
    return [...this.#catalogues.values()].map(({ catalogue_id, case_revision, state }) => ({
      catalogue_id,
      case_revision,
      state,
    }));
  }

  selections(): SelectionRow[] {
    return [...this.#selections.values()].map(({ confidence: _, ...row }) => row);
  }

  selectionRecords(): SelectionRecordRow[] {
    return [...this.#records.values()].map(({ confidence: _, ...row }) => row);
  }

  #project({ type: _, ...fields }: RunCommand<"ProjectCatalogue">): CommandResult<"ProjectCatalogue"> {
    const { catalogue_id, turn_id, case_revision } = fields;
    if (this.#catalogues.has(catalogue_id)) {
      return { outcome: "catalogue-exists", error: { type: "CatalogueExists", catalogue_id } };
    }
    this.#catalogues.set(catalogue_id, { ...fields, state: "Projected" });
    return { outcome: "projected", event: { type: "CatalogueProjected", catalogue_id, turn_id, case_revision } };
  }

  #select({ type: _, ...fields }: RunCommand<"SelectAction">): CommandResult<"SelectAction"> {
    const { selection_id, catalogue_id, action, case_revision } = fields;
    if (this.#selections.has(selection_id)) {
      return { outcome: "selection-exists", error: { type: "SelectionExists", selection_id } };
    }
    const catalogue = this.#catalogues.get(catalogue_id);
    if (!catalogue) return { outcome: "catalogue-unknown", error: { type: "CatalogueNotFound", catalogue_id } };
    if (!catalogue.entries.some((entry) => entry.action === action)) {
      return { outcome: "not-in-catalogue", error: { type: "ActionNotInCatalogue", action } };
    }
    const catalogue_revision = catalogue.case_revision;
    if (catalogue_revision !== case_revision) {
      return {
        outcome: "revision-mismatch",
        error: { type: "CatalogueRevisionMismatch", catalogue_id, case_revision, catalogue_revision },
      };
    }
    this.#selections.set(selection_id, { ...fields, state: "Selected" });
    return { outcome: "selected", event: { type: "ActionSelected", selection_id, catalogue_id, action } };
  }

  #record({ type: _, ...fields }: RunCommand<"RecordSelection">): CommandResult<"RecordSelection"> {
    const { selection_record_id, selection_id } = fields;
    // A selection owns at most one record, so a second is told the id of the first.
    const existing = this.#records.has(selection_record_id) ? selection_record_id : this.#recordOf.get(selection_id);
    if (existing) {
      return { outcome: "record-exists", error: { type: "SelectionRecordExists", selection_record_id: existing } };
    }
    if (!this.#selections.has(selection_id)) return selectionUnknown(selection_id);
    this.#records.set(selection_record_id, { ...fields, state: "Recorded" });
    this.#recordOf.set(selection_id, selection_record_id);
    return { outcome: "recorded", event: { type: "SelectionRecorded", selection_record_id, selection_id } };
  }

  #overrule({ selection_id, replacement_id }: RunCommand<"OverruleSelection">): CommandResult<"OverruleSelection"> {
    const selection = this.#selections.get(selection_id);
    if (!selection) return selectionUnknown(selection_id);
    if (selection.state !== "Selected") return wrongState(selection);
    if (!this.#selections.has(replacement_id)) return selectionUnknown(replacement_id);
    if (replacement_id === selection_id) {
      throw new InvalidInputError(`Selection ${selection_id} cannot replace itself. Select its replacement first.`);
    }
    this.#selections.set(selection_id, { ...selection, state: "Overruled", replaced_by: replacement_id });
    return { outcome: "overruled", event: { type: "SelectionOverruled", selection_id, replacement_id } };
  }

  #requestArguments(command: RunCommand<"RequestArguments">): CommandResult<"RequestArguments"> {
    const { argument_request_id, selection_id } = command;
    const selection = this.#selections.get(selection_id);
    if (!selection) return selectionUnknown(selection_id);
    if (selection.state !== "Selected") {
      return { outcome: "selection-not-selected", error: { type: "SelectionNotSelected", selection_id } };
    }
    const earlier = this.#requests.get(argument_request_id);
    if (earlier && earlier.selection_id !== selection_id) {
      throw new InvalidInputError(
        `Argument request ${argument_request_id} belongs to selection ${earlier.selection_id}. Use a new id.`,
      );
    }
    this.#requests.set(argument_request_id, { argument_request_id, selection_id, state: "Requested" });
    return { outcome: "requested", event: { type: "ArgumentsRequested", argument_request_id, selection_id } };
  }

  #revalidate(command: RunCommand<"RevalidateSelection">): CommandResult<"RevalidateSelection"> {
    const { selection_id, case_revision } = command;
    const selection = this.#selections.get(selection_id);
    if (!selection) return selectionUnknown(selection_id);
    if (selection.state !== "Selected") return wrongState(selection);
    const { action, case_revision: selection_revision } = selection;
    const outcome = admission(selection, command);
    this.#selections.set(selection_id, { ...selection, state: outcome === "admitted" ? "Admitted" : "Refused" });
    switch (outcome) {
      case "stale-revision":
        return { outcome, event: { type: "SelectionStale", selection_id, selection_revision, case_revision } };
      case "not-in-frontier":
        return { outcome, event: { type: "SelectionNotInFrontier", selection_id, action } };
      case "admitted":
        return { outcome, event: { type: "SelectionAdmitted", selection_id, case_revision } };
    }
  }
}

/** Where a case stands, and which actions may run there. */
export type Standing = Pick<RunCommand<"RevalidateSelection">, "case_revision" | "frontier_actions">;
export type Admission = "admitted" | "stale-revision" | "not-in-frontier";

export function admission(selection: Pick<Selection, "action" | "case_revision">, standing: Standing): Admission {
  if (selection.case_revision !== standing.case_revision) return "stale-revision";
  return standing.frontier_actions.includes(selection.action) ? "admitted" : "not-in-frontier";
}

function selectionUnknown(selection_id: SelectionId): SelectionUnknown {
  return { outcome: "selection-unknown", error: { type: "SelectionNotFound", selection_id } };
}

function wrongState({ state }: Selection): WrongState {
  return { outcome: "wrong-state", error: { type: "SelectionStateConflict", state } };
}
