import fc from "fast-check";
import { expect, test } from "vitest";
import { RunRecord } from "../index.ts";
import { pack, unpack } from "./packed-command.ts";

const uuid = (n) => `00000000-0000-4000-8000-${String(n).padStart(12, "0")}`;
const id = (count) => fc.nat(count - 1).map(uuid);
const action = fc.constantFrom("a", "b", "c");
const actions = fc.subarray(["a", "b", "c"], { minLength: 1 });
const case_revision = fc.constantFrom(1, 1, 1, 2);
const strategy = fc.constantFrom("ReasoningModel", "FastTyped", "Rule", "Hybrid");
const selection_id = id(5);
const of = (type, fields) => fc.record({ type: fc.constant(type), ...fields }, { noNullPrototype: true });

const command = fc.oneof(
  of("ProjectCatalogue", {
    catalogue_id: id(2),
    turn_id: id(9),
    frontier: fc.constant("f"),
    case_revision,
    entries: actions.map((names) => names.map((name) => ({ action: name, status: "Admissible" }))),
  }),
  { weight: 3, arbitrary: of("SelectAction", { selection_id, catalogue_id: id(2), action, strategy, case_revision }) },
  of("RecordSelection", {
    selection_record_id: id(5),
    selection_id,
    strategy,
    candidate_count: fc.nat(3),
    chosen_action: action,
    latency_ms: fc.nat(),
    input_tokens: fc.nat(),
    output_tokens: fc.nat(),
  }),
  of("OverruleSelection", { selection_id, replacement_id: selection_id }).filter(
    (c) => c.selection_id !== c.replacement_id,
  ),
  selection_id.map((id) => ({ type: "RequestArguments", argument_request_id: id, selection_id: id })),
  of("RevalidateSelection", { selection_id, case_revision, frontier_actions: actions }),
);

/** The model keeps no entities: it works every answer out from the list of commands that were taken. */
class Model {
  taken = [];

  all = (outcome) => this.taken.filter((entry) => entry.outcome === outcome).map((entry) => entry.command);
  find = (outcome, key, value) => this.all(outcome).find((command) => command[key] === value);

  state(id) {
    const moves = {
      admitted: "Admitted",
      overruled: "Overruled",
      "stale-revision": "Refused",
      "not-in-frontier": "Refused",
    };
    return Object.entries(moves).find(([outcome]) => this.find(outcome, "selection_id", id))?.[1] ?? "Selected";
  }

  outcome(c) {
    const catalogue = this.find("projected", "catalogue_id", c.catalogue_id);
    const selection = this.find("selected", "selection_id", c.selection_id);
    const moved = this.state(c.selection_id) !== "Selected";
    const recorded = ["selection_record_id", "selection_id"].some((key) => this.find("recorded", key, c[key]));
    const guards = {
      ProjectCatalogue: { "catalogue-exists": catalogue, projected: true },
      SelectAction: {
        "selection-exists": selection,
        "catalogue-unknown": !catalogue,
        "not-in-catalogue": catalogue?.entries.every((entry) => entry.action !== c.action),
        "revision-mismatch": catalogue?.case_revision !== c.case_revision,
        selected: true,
      },
      RecordSelection: { "record-exists": recorded, "selection-unknown": !selection, recorded: true },
      OverruleSelection: {
        "wrong-state": moved,
        "selection-unknown": !selection || !this.find("selected", "selection_id", c.replacement_id),
        overruled: true,
      },
      RequestArguments: { "selection-not-selected": moved, "selection-unknown": !selection, requested: true },
      RevalidateSelection: {
        "wrong-state": moved,
        "selection-unknown": !selection,
        "stale-revision": selection?.case_revision !== c.case_revision,
        "not-in-frontier": !c.frontier_actions?.includes(selection?.action),
        admitted: true,
      },
    };
    const outcome = Object.entries(guards[c.type]).find(([, holds]) => holds)[0];
    this.taken.push({ command: c, outcome });
    return outcome;
  }

  views() {
    return [
      this.all("projected").map(({ catalogue_id, case_revision }) => ({
        catalogue_id,
        case_revision,
        state: "Projected",
      })),
      this.all("selected").map(({ type: _, ...fields }) => ({
        ...fields,
        state: this.state(fields.selection_id),
        replaced_by: this.find("overruled", "selection_id", fields.selection_id)?.replacement_id,
      })),
      this.all("recorded").map(({ type: _, ...fields }) => ({ ...fields, state: "Recorded" })),
    ];
  }
}

const views = (run) => [run.catalogues(), run.selections(), run.selectionRecords()];

test("random commands get the model's outcomes and views, and the taken ones, as stored, rebuild the record", () => {
  const reached = new Set();
  fc.assert(
    fc.property(fc.array(command, { maxLength: 50, size: "max" }), (commands) => {
      const [model, run, rebuilt] = [new Model(), new RunRecord(), new RunRecord()];
      for (const command of commands) {
        const { outcome, event, error } = run.execute(command);
        expect(outcome).toBe(model.outcome(command));
        expect(event === undefined).toBe(error !== undefined);
        expect(views(run)).toEqual(model.views());
        if (event) rebuilt.execute(unpack(JSON.parse(JSON.stringify(pack(command))), uuid(0).slice(0, -1)));
        reached.add(`${command.type} ${outcome}`);
      }
      expect(views(rebuilt)).toEqual(views(run));
    }),
    { seed: 5, numRuns: 200 },
  );
  expect(reached.size).toBe(2 + 5 + 3 + 3 + 3 + 5);
});
