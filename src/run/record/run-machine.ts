import { InvalidInputError } from "../../runtime/errors.ts";
import type { CommandResult, RunCommand, SelectionUnknown, WrongState } from "./commands.ts";
import type { CatalogueRow, Selection, SelectionRecordRow, SelectionRow, SelectionState } from "./entities.ts";
import type { ArgumentRequestId, CatalogueId, SelectionId, SelectionRecordId } from "./ids.ts";

interface HeldSelection {
  readonly made: RunCommand<"SelectAction">;
  state: SelectionState;
  replacement?: SelectionId;
}

/** The rules of a run record. It keeps each command as it comes, so that must be well formed and never change. */
export class RunMachine {
  readonly #catalogues = new Map<CatalogueId, RunCommand<"ProjectCatalogue">>();
  readonly #selections = new Map<SelectionId, HeldSelection>();
  readonly #requests = new Map<ArgumentRequestId, RunCommand<"RequestArguments">>();
  readonly #records = new Map<SelectionRecordId, RunCommand<"RecordSelection">>();
  readonly #recordOf = new Map<SelectionId, SelectionRecordId>();

  execute<Command extends RunCommand>(command: Command): CommandResult<Command["type"]>;
  execute(command: RunCommand): CommandResult {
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
    return [...this.#catalogues.values()].map(({ catalogue_id, case_revision }) => ({
      catalogue_id,
      case_revision,
      state: "Projected",
    }));
  }

  selections(): SelectionRow[] {
    return [...this.#selections.values()].map(({ made: { type: _, confidence: __, ...row }, state, replacement }) =>
      replacement ? { ...row, state, replaced_by: replacement } : { ...row, state },
    );
  }

  selectionRecords(): SelectionRecordRow[] {
    return [...this.#records.values()].map(({ type: _, confidence: __, ...row }) => ({ ...row, state: "Recorded" }));
  }

  #project(command: RunCommand<"ProjectCatalogue">): CommandResult<"ProjectCatalogue"> {
    const { catalogue_id, turn_id, case_revision } = command;
    if (this.#catalogues.has(catalogue_id)) {
      return { outcome: "catalogue-exists", error: { type: "CatalogueExists", catalogue_id } };
    }
    this.#catalogues.set(catalogue_id, command);
    return { outcome: "projected", event: { type: "CatalogueProjected", catalogue_id, turn_id, case_revision } };
  }

  #select(command: RunCommand<"SelectAction">): CommandResult<"SelectAction"> {
    const { selection_id, catalogue_id, action, case_revision } = command;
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
    this.#selections.set(selection_id, { made: command, state: "Selected" });
    return { outcome: "selected", event: { type: "ActionSelected", selection_id, catalogue_id, action } };
  }

  #record(command: RunCommand<"RecordSelection">): CommandResult<"RecordSelection"> {
    const { selection_record_id, selection_id } = command;
    // A selection owns at most one record, so a second is told the id of the first.
    const existing = this.#records.has(selection_record_id) ? selection_record_id : this.#recordOf.get(selection_id);
    if (existing) {
      return { outcome: "record-exists", error: { type: "SelectionRecordExists", selection_record_id: existing } };
    }
    if (!this.#selections.has(selection_id)) return selectionUnknown(selection_id);
    this.#records.set(selection_record_id, command);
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
    selection.state = "Overruled";
    selection.replacement = replacement_id;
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
    this.#requests.set(argument_request_id, command);
    return { outcome: "requested", event: { type: "ArgumentsRequested", argument_request_id, selection_id } };
  }

  #revalidate(command: RunCommand<"RevalidateSelection">): CommandResult<"RevalidateSelection"> {
    const { selection_id, case_revision } = command;
    const selection = this.#selections.get(selection_id);
    if (!selection) return selectionUnknown(selection_id);
    if (selection.state !== "Selected") return wrongState(selection);
    const { action, case_revision: selection_revision } = selection.made;
    const outcome = admission(selection.made, command);
    selection.state = outcome === "admitted" ? "Admitted" : "Refused";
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

function wrongState({ state }: HeldSelection): WrongState {
  return { outcome: "wrong-state", error: { type: "SelectionStateConflict", state } };
}
