/** The last phases: revalidate the selection against the frontier as it is now, then execute it. */

import { messageOf } from "../../runtime/errors.ts";
import type { StepAttempt } from "../../runtime/flow.ts";
import { defined } from "../defined.ts";
import { readFrontier, standingOf } from "../frontier.ts";
import type { Proposal } from "../governor.ts";
import { excerpt } from "../limits.ts";
import { admission, type Standing } from "../record/run-record.ts";
import type { Ending, Selected, Turn } from "../turn.ts";
import type { Prepared } from "./arguments.ts";

export function proposalOf({ selectionId, name }: Selected, value: unknown): Proposal {
  return { selectionId, action: name, arguments: value };
}

/** Ends the turn of a selection that `standing` does not admit. */
export function refuse(turn: Turn, selected: Selected, standing: Standing): Ending {
  turn.journal.execute({ type: "RevalidateSelection", selection_id: selected.selectionId, ...standing });
  if (standing.case_revision === selected.revision) {
    return { outcome: "not-in-frontier", reason: "The governor no longer admits it." };
  }
  const reason = `The case moved from revision ${selected.revision} to ${standing.case_revision}.`;
  return { outcome: "stale-revision", reason };
}

/**
 * Admission is committed before the effect starts. Otherwise an effect that moved the case just before
 * a crash would be recorded as refused. An `ApprovalRequired` selection gets here only once approved.
 */
export async function carryOut(turn: Turn, selected: Selected, prepared: Prepared): Promise<Ending> {
  const { ctx, journal, settings } = turn;
  const { selectionId, name, revision } = selected;
  const approved = selected.status === "ApprovalRequired" ? name : undefined;
  const look = async (): Promise<Standing> => standingOf(await readFrontier(settings.governor), approved);
  const admits = (standing: Standing): boolean =>
    admission({ action: name, case_revision: revision }, standing) === "admitted";

  journal.write();
  const standing = prepared.standing ?? (await ctx.step("revalidate", look, settings.reads));
  if (!admits(standing)) return refuse(turn, selected, standing);
  journal.execute({ type: "RevalidateSelection", selection_id: selectionId, ...standing });
  journal.write();

  const effect = async (attempt: StepAttempt): Promise<{ result: unknown } | undefined> => {
    if (!admits(await look())) return undefined;
    const { idempotencyKey, signal } = attempt;
    // The attempt may have been given up while the frontier was read.
    signal.throwIfAborted();
    const proposal = proposalOf(selected, prepared.value);
    return defined({ result: await settings.governor.execute(proposal, { revision, idempotencyKey, signal }) });
  };
  try {
    const done = await ctx.step("execute", effect, settings.effects);
    if (done) return { outcome: "executed", result: done.result };
    return { outcome: "superseded", reason: "The case moved after admission, perhaps by an earlier attempt at this." };
  } catch (error) {
    // Here the effect took place and only its result was refused. Calling that a failure would invite a second one.
    const kind = error instanceof Error && error.name;
    if (kind === "UnstorableValueError" || kind === "LimitExceededError") throw error;
    return { outcome: "failed", reason: excerpt(messageOf(error)) };
  }
}
