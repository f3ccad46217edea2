/** The first phase: project the catalogue from the frontier, and select from it. */

import type { Context } from "../../runtime/events.ts";
import { NO_USAGE } from "../budget.ts";
import type { Meter } from "../call.ts";
import { type Consultation, consult, type Nomination } from "../consult.ts";
import { defined } from "../defined.ts";
import { readFrontier } from "../frontier.ts";
import type { CatalogueId, SelectionId, SelectionRecordId, TurnId } from "../record/ids.ts";
import { type PackedEntry, packEntry, unpackEntry } from "../record/packed-command.ts";
import type { Selected, Turn } from "../turn.ts";

/** One frontier as it is stored, and what the selector made of it. */
export interface Survey extends Consultation {
  readonly frontier: string;
  readonly revision: number;
  readonly entries: readonly PackedEntry[];
  readonly context?: Context;
  /** Absent when they are the context itself. */
  readonly features?: Context;
  /** The served action has no schema. */
  readonly bare?: true;
}

export type Impasse = "complete" | "nothing-admissible" | "max-turns";

/** Reading and selecting share a step, which saves a commit, and a selection that is retried sees a fresh frontier. */
export function survey(turn: Turn, maySelect: boolean): Promise<Survey | Impasse> {
  const { governor, selector, unit } = turn.settings;
  const body = async (meter: Meter): Promise<Survey | Impasse> => {
    const frontier = await readFrontier(governor);
    const { id, revision, context = {} } = frontier;
    if (frontier.complete) return "complete";
    if (frontier.actions.length === 0) return "nothing-admissible";
    if (!maySelect) return "max-turns";
    const entries = frontier.actions.map(({ name, status }) => packEntry({ action: name, status }));
    const offered = frontier.actions.map(({ name, description, status }) => ({ name, description, status }));
    const catalogue = { actions: Object.freeze(offered), context, history: turn.history };
    const features = turn.settings.features?.(catalogue);
    const consultation = await consult(selector, { catalogue, features: features ?? context, unit }, meter);
    turn.liveFrontier = frontier;
    const bare = frontier.actions.some(({ name, schema }) => name === consultation.served.action && !schema);
    return defined({
      frontier: id,
      revision,
      entries,
      context: frontier.context,
      features,
      bare: bare || undefined,
      ...consultation,
    });
  };
  return turn.meteredStep("select-action", body);
}

export interface Choice {
  /** Undefined when the selector named nothing in the catalogue. */
  readonly selected?: Selected;
  readonly decisionId?: string;
  readonly served: Nomination;
}

export async function choose(turn: Turn, survey: Survey): Promise<Choice> {
  const { ctx, journal, settings } = turn;
  const { frontier, revision, overruled } = survey;
  const entries = survey.entries.map(unpackEntry);
  turn.spend(overruled?.usage);
  turn.spend(survey.served.usage);

  let { served } = survey;
  let decisionId: string | undefined;
  const alternatives = entries.map(({ action }) => action);
  const { action: nominated, policy } = served;
  if (nominated !== undefined && alternatives.includes(nominated)) {
    decisionId = ctx.nextId(settings.decision);
    const context = survey.features ?? survey.context ?? {};
    const options = { context, alternatives, policy, unit: settings.unit };
    const action = await ctx.decide(settings.decision, () => nominated, options);
    // An override or a fork put its own choice in the selector's place.
    if (action !== nominated) served = { strategy: "Rule", action: String(action), latencyMs: 0 };
  }

  // Ids are drawn after the decision, so that a fork there shares none, nor any approval, with its source.
  const catalogue_id = journal.newId<CatalogueId>();
  const turn_id = journal.newId<TurnId>();
  journal.execute({ type: "ProjectCatalogue", catalogue_id, turn_id, frontier, case_revision: revision, entries });
  const overruledId = overruled && enter(turn, survey, catalogue_id, overruled);
  const selectionId = enter(turn, survey, catalogue_id, served);
  const entry = entries.find(({ action }) => action === served.action);
  if (!selectionId || !entry) return { served };
  if (overruledId)
    journal.execute({ type: "OverruleSelection", selection_id: overruledId, replacement_id: selectionId });
  const bare = survey.bare === true && served === survey.served;
  return { served, decisionId, selected: { name: entry.action, status: entry.status, selectionId, revision, bare } };
}

/** Enters a nomination in the record with what it cost. Undefined when the record refuses it. */
function enter(turn: Turn, survey: Survey, catalogue_id: CatalogueId, nomination: Nomination): SelectionId | undefined {
  const { action, confidence, strategy, usage = NO_USAGE } = nomination;
  if (action === undefined) return undefined;
  const selection_id = turn.journal.newId<SelectionId>();
  const case_revision = survey.revision;
  const select = {
    type: "SelectAction",
    selection_id,
    catalogue_id,
    action,
    confidence,
    strategy,
    case_revision,
  } as const;
  if (turn.journal.execute(select).error) return undefined;
  turn.journal.execute({
    type: "RecordSelection",
    selection_record_id: turn.journal.newId<SelectionRecordId>(),
    selection_id,
    strategy,
    confidence,
    candidate_count: survey.entries.length,
    chosen_action: action,
    fell_back_to: nomination.fellBackTo,
    latency_ms: nomination.latencyMs,
    input_tokens: usage.inputTokens,
    output_tokens: usage.outputTokens,
  });
  return selection_id;
}
