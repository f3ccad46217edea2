/** The last phases: revalidate the selection against the frontier as it is now, then execute it. */

import { decode, encode } from "../../runtime/codec.ts";
import { messageOf } from "../../runtime/errors.ts";
import type { StepAttempt } from "../../runtime/flow.ts";
import { within } from "../../runtime/within.ts";
import { defined } from "../defined.ts";
import { FrontierUnreadableError, readFrontier, standingOf } from "../frontier.ts";
import type { Proposal } from "../governor.ts";
import { excerpt } from "../limits.ts";
import { admission, type Standing } from "../record/run-machine.ts";
import type { Ending, Selected, Turn } from "../turn.ts";
import type { Prepared } from "./arguments.ts";

/**
 * After these the effect is not known to have failed: it was not tried, is still running, or only its result was
 * refused. Another turn could repeat it under a new key, so the execution fails, and a retry resumes this step.
 */
const UNSETTLED = ["FrontierUnreadableError", "StepTimeoutError", "UnstorableValueError", "LimitExceededError"];

/** Arguments under approval are handed out as a copy, so that no callee can change what the next one gets. */
export function proposalOf({ selectionId, name, status }: Selected, value: unknown): Proposal {
  if (status === "Admissible") return { selectionId, action: name, arguments: value };
  const copy = decode<{ value: unknown }>(encode({ value }, "The arguments"));
  return { selectionId, action: name, arguments: copy.value };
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
  const approved = selected.status === "ApprovalRequired";
  const look = async (): Promise<Standing> => standingOf(await readFrontier(settings.governor), name, approved);
  const admits = (standing: Standing): boolean =>
    admission({ action: name, case_revision: revision }, standing) === "admitted";

  journal.write();
  const standing = prepared.admitted
    ? { case_revision: revision, frontier_actions: [name] }
    : await ctx.step("revalidate", look, settings.reads);
  if (!admits(standing)) return refuse(turn, selected, standing);
  journal.execute({ type: "RevalidateSelection", selection_id: selectionId, ...standing });
  journal.write();

  const effect = async (attempt: StepAttempt): Promise<{ result: unknown } | undefined> => {
    const now = await within(settings.reads.timeout, look()).catch((cause: unknown) =>
      Promise.reject(new FrontierUnreadableError(cause)),
    );
    if (!admits(now)) return undefined;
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
    if (error instanceof Error && UNSETTLED.includes(error.name)) throw error;
    return { outcome: "failed", reason: excerpt(messageOf(error)) };
  }
}
