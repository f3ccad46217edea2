import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { ArgumentRequestId, CatalogueId, RunRecord, SelectionId, SelectionRecordId, TurnId } from "../index.ts";

const catalogue_id = CatalogueId(randomUUID());
const turn_id = TurnId(randomUUID());
const [selection_id, other_id, missing] = [0, 1, 2].map(() => SelectionId(randomUUID()));
const selection_record_id = SelectionRecordId(randomUUID());
const argument_request_id = ArgumentRequestId(randomUUID());

const entries = [
  { action: "reply", status: "Admissible" },
  { action: "refund", status: "ApprovalRequired" },
];
const project = { type: "ProjectCatalogue", catalogue_id, turn_id, frontier: "f", case_revision: 3, entries };
const selected = { selection_id, catalogue_id, action: "refund", strategy: "FastTyped", case_revision: 3 };
const select = { type: "SelectAction", ...selected, confidence: 0.4 };
const selectOther = { ...select, selection_id: other_id, action: "reply" };
const telemetry = {
  selection_record_id,
  selection_id,
  strategy: "Hybrid",
  candidate_count: 2,
  chosen_action: "refund",
  fell_back_to: "ReasoningModel",
  latency_ms: 12,
  input_tokens: 100,
  output_tokens: 7,
};
const record = { type: "RecordSelection", ...telemetry, confidence: 0.4 };
const request = { type: "RequestArguments", argument_request_id, selection_id };
const overrule = { type: "OverruleSelection", selection_id, replacement_id: other_id };
const admit = { type: "RevalidateSelection", selection_id, case_revision: 3, frontier_actions: ["refund"] };
const stale = { ...admit, case_revision: 4 };
const withdrawn = { ...admit, frontier_actions: ["reply"] };
const both = [project, select, selectOther];

function given(commands) {
  const run = new RunRecord();
  for (const command of commands) expect(run.execute(command).error).toBeUndefined();
  return run;
}

const views = (run) => [run.catalogues(), run.selections(), run.selectionRecords()];

describe("a command that is taken", () => {
  test.each([
    ["projected", [], project, { type: "CatalogueProjected", catalogue_id, turn_id, case_revision: 3 }, undefined],
    [
      "selected",
      [project],
      select,
      { type: "ActionSelected", selection_id, catalogue_id, action: "refund" },
      "Selected",
    ],
    ["recorded", both, record, { type: "SelectionRecorded", selection_record_id, selection_id }, "Selected"],
    ["requested", both, request, { type: "ArgumentsRequested", argument_request_id, selection_id }, "Selected"],
    ["overruled", both, overrule, { type: "SelectionOverruled", selection_id, replacement_id: other_id }, "Overruled"],
    ["admitted", both, admit, { type: "SelectionAdmitted", selection_id, case_revision: 3 }, "Admitted"],
    [
      "stale-revision",
      both,
      { ...stale, frontier_actions: [] },
      { type: "SelectionStale", selection_id, selection_revision: 3, case_revision: 4 },
      "Refused",
    ],
    ["not-in-frontier", both, withdrawn, { type: "SelectionNotInFrontier", selection_id, action: "refund" }, "Refused"],
  ])("%s", (outcome, before, command, event, state) => {
    const run = given(before);
    expect(run.execute(command)).toStrictEqual({ outcome, event });
    expect(run.selections()[0]?.state).toBe(state);
  });

  test("shows in the views at once, with exactly their fields", () => {
    const run = given([project, select, record]);
    expect(views(run)).toStrictEqual([
      [{ catalogue_id, case_revision: 3, state: "Projected" }],
      [{ ...selected, state: "Selected" }],
      [{ ...telemetry, state: "Recorded" }],
    ]);
    run.execute(selectOther);
    run.execute(overrule);
    expect(run.selections()[0]).toStrictEqual({ ...selected, state: "Overruled", replaced_by: other_id });
  });
});

describe("a command that is refused changes nothing", () => {
  const notFound = { type: "SelectionNotFound", selection_id: missing };
  const recordExists = { type: "SelectionRecordExists", selection_record_id };
  test.each([
    ["catalogue-exists", [project], { ...project, case_revision: 9 }, { type: "CatalogueExists", catalogue_id }],
    ["selection-exists", both, { ...select, action: "invented" }, { type: "SelectionExists", selection_id }],
    ["catalogue-unknown", [], select, { type: "CatalogueNotFound", catalogue_id }],
    [
      "not-in-catalogue",
      [project],
      { ...select, action: "invented", case_revision: 9, confidence: 1 },
      { type: "ActionNotInCatalogue", action: "invented" },
    ],
    [
      "revision-mismatch",
      [project],
      { ...select, case_revision: 9 },
      { type: "CatalogueRevisionMismatch", catalogue_id, case_revision: 9, catalogue_revision: 3 },
    ],
    ["record-exists", [...both, record], { ...record, selection_id: missing }, recordExists],
    ["record-exists", [...both, record], { ...record, selection_record_id: randomUUID() }, recordExists],
    ["selection-unknown", both, { ...record, selection_id: missing }, notFound],
    ["selection-unknown", both, { ...request, selection_id: missing }, notFound],
    ["selection-unknown", both, { ...admit, selection_id: missing }, notFound],
    ["selection-unknown", both, { ...overrule, selection_id: missing }, notFound],
    ["selection-unknown", both, { ...overrule, replacement_id: missing }, notFound],
  ])("%s (%#)", (outcome, before, command, error) => {
    const run = given(before);
    expect(run.execute(command)).toStrictEqual({ outcome, error });
    expect(views(run)).toStrictEqual(views(given(before)));
  });
});

describe.each([
  ["Admitted", admit],
  ["Overruled", overrule],
  ["Refused", stale],
])("a selection that is %s", (state, move) => {
  const conflict = { outcome: "wrong-state", error: { type: "SelectionStateConflict", state } };
  test.each([
    ["become Admitted", admit, conflict],
    ["become Refused as stale", stale, conflict],
    ["become Refused as withdrawn", withdrawn, conflict],
    ["become Overruled", overrule, conflict],
    ["become Selected", select, { outcome: "selection-exists", error: { type: "SelectionExists", selection_id } }],
    [
      "get arguments",
      request,
      { outcome: "selection-not-selected", error: { type: "SelectionNotSelected", selection_id } },
    ],
  ])("cannot %s", (_, command, answer) => {
    const run = given([...both, move]);
    expect(run.execute(command)).toStrictEqual(answer);
    expect(views(run)).toStrictEqual(views(given([...both, move])));
  });
});

test.each([
  [{ type: "Approve" }, /type/],
  [{ ...select, selection_id: "7" }, /UUID.*selection_id/s],
  [{ ...project, case_revision: 1.5 }, /case_revision/],
  [{ ...select, strategy: "Guess" }, /strategy/],
  [{ ...select, state: "Admitted" }, /state/],
  [{ ...record, input_tokens: undefined }, /input_tokens/],
  [{ ...overrule, replacement_id: selection_id }, /cannot replace itself/],
  [{ ...request, selection_id: other_id }, /Use a new id/],
])("a malformed command throws and names its fault (%#)", (command, message) => {
  const run = given([...both, request]);
  expect(() => run.execute(command)).toThrow(message);
  expect(views(run)).toStrictEqual(views(given(both)));
});

test("neither a command nor a row is a way into the record", () => {
  const mine = [...entries];
  const run = given([{ ...project, entries: mine }, select]);
  mine.push({ action: "invented", status: "Admissible" });
  run.selections()[0].state = "Admitted";
  expect(run.execute({ ...selectOther, action: "invented" }).outcome).toBe("not-in-catalogue");
  expect(run.selections()[0].state).toBe("Selected");
});

test("an id is made only from a UUID", () => {
  expect(SelectionId(selection_id.toUpperCase())).toBe(selection_id);
  expect(() => SelectionId("7")).toThrow(/SelectionId must be a UUID/);
});
