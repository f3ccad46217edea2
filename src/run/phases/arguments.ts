/** The second phase: arguments for the selected action alone, checked by its schema and repaired a few times. */

import { InvalidInputError } from "../../runtime/errors.ts";
import type { Context } from "../../runtime/events.ts";
import { within } from "../../runtime/within.ts";
import type { Usage } from "../budget.ts";
import { type Meter, MeteredCall } from "../call.ts";
import { defined } from "../defined.ts";
import { findAction, readFrontier, standingOf, validate } from "../frontier.ts";
import { jsonText } from "../json-text.ts";
import { excerpt } from "../limits.ts";
import type { ArgumentRequestId } from "../record/ids.ts";
import type { Standing } from "../record/run-machine.ts";
import type { ArgumentTask } from "../situation.ts";
import type { Ending, Selected, Turn } from "../turn.ts";
import { refuse } from "./effect.ts";

/** `value` has been through the schema once and never goes through again, which a transform would not survive. */
export interface Prepared {
  readonly value?: unknown;
  /** The frontier admitted the selection once the value was ready, and nothing else comes before revalidation. */
  readonly admitted?: true;
  /** What an approver is shown beside the value. */
  readonly review?: { readonly description: string; readonly input?: string };
}

interface Draft extends Prepared {
  readonly rejection?: ArgumentTask["rejected"][number];
  /** The case had moved before anything was generated. */
  readonly moved?: Standing;
  readonly usage?: Usage;
}

export async function prepareArguments(turn: Turn, selected: Selected, context: Context): Promise<Prepared | Ending> {
  const { journal, settings } = turn;
  if (selected.bare && selected.status === "Admissible") return {};
  const argument_request_id = journal.newId<ArgumentRequestId>();
  journal.execute({ type: "RequestArguments", argument_request_id, selection_id: selected.selectionId });
  journal.write();
  let rejected: ArgumentTask["rejected"] = [];
  for (;;) {
    const task = { context, history: turn.history, rejected };
    const draft = await turn.meteredStep("write-arguments", (meter) => write(turn, selected, task, meter));
    turn.spend(draft.usage);
    if (turn.stop) return { outcome: "stopped" };
    if (draft.moved) return refuse(turn, selected, draft.moved);
    if (!draft.rejection) return draft;
    if (rejected.length === settings.budget.repairs) {
      return { outcome: "invalid-arguments", reason: draft.rejection.problem };
    }
    rejected = [...rejected, draft.rejection];
  }
}

async function write(
  turn: Turn,
  selected: Selected,
  { context, history, rejected }: Omit<ArgumentTask, "action">,
  meter: Meter,
): Promise<Draft> {
  const frontier = turn.liveFrontier ?? (await readFrontier(turn.settings.governor));
  const action = findAction(frontier, selected);
  if (!action) return { moved: standingOf(frontier, selected.name) };
  const { name, description, schema } = action;
  const reviewed = selected.status === "ApprovalRequired";
  if (!schema) return reviewed ? { review: { description } } : {};

  const generate = turn.settings.arguments;
  if (!generate) throw new InvalidInputError(`"${name}" has a schema, so governedRun needs its arguments option.`);
  const call = new MeteredCall(meter);
  const input = await generate({ context, history, rejected, action: { name, description, schema } }, call);
  const result = await validate(schema, input);
  const { usage } = call;
  if (result.problem !== undefined) {
    const answer = excerpt(typeof input === "string" ? input : jsonText(input));
    return { rejection: { answer, problem: result.problem }, usage };
  }
  const { value } = result;
  if (reviewed) return { value, review: { description, input: jsonText(input) }, usage };
  // Reading it here saves revalidation a commit. A failure or a hang must not cost the answer, so it is left to that step.
  const { governor, reads } = turn.settings;
  const now = await within(Math.max(1, (reads.timeout - call.latencyMs) / 2), readFrontier(governor)).catch(
    () => undefined,
  );
  const admitted = now && findAction(now, selected)?.status === "Admissible";
  return defined({ value, admitted: admitted || undefined, usage });
}
