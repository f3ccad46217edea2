/**
 * The third phase, for an action that requires it: park until an approver's answer holds.
 *
 * Answers are signals named after the selection, so none can reach another selection. The run judges
 * them one at a time and journals each verdict, which is how an approver in another process learns it.
 */

import { messageOf } from "../../runtime/errors.ts";
import type { Principal } from "../../runtime/events.ts";
import { type ApprovalAnswer, approvalAnswer, approvalSignal } from "../approval-answer.ts";
import { findAction, readFrontier, standingOf, validate } from "../frontier.ts";
import type { Governor } from "../governor.ts";
import { settles, type Verdict } from "../journal.ts";
import { excerpt } from "../limits.ts";
import type { Standing } from "../record/run-machine.ts";
import type { Ending, Selected, Turn } from "../turn.ts";
import type { Prepared } from "./arguments.ts";
import { proposalOf, refuse } from "./effect.ts";

interface Judgement extends Pick<Verdict, "outcome" | "reason" | "edited"> {
  readonly moved?: Standing;
}

export async function awaitApproval(
  turn: Turn,
  selected: Selected,
  { value, review }: Prepared,
): Promise<Prepared | Ending> {
  const { ctx, journal, settings } = turn;
  const { selectionId, name: action, revision } = selected;
  // With no approval given the frontier does not admit it, and so a denied selection is refused.
  const unapproved: Standing = { case_revision: revision, frontier_actions: [] };
  const requestedAt = ctx.now();
  const expiresAt = settings.approvalTimeout === undefined ? undefined : requestedAt + settings.approvalTimeout;
  const request = {
    selectionId,
    action,
    description: "",
    ...review,
    arguments: value,
    revision,
    requestedAt,
    expiresAt,
  };
  journal.write({ request });

  for (;;) {
    const timeout = expiresAt === undefined ? undefined : Math.max(0, expiresAt - ctx.now());
    const { timedOut, payload, sender } = await ctx.waitFor(approvalSignal(selectionId), { timeout });
    if (timedOut) {
      refuse(turn, selected, unapproved);
      journal.write({ verdict: { selectionId, outcome: "timed-out" } });
      return { outcome: "approval-timed-out", reason: `Nobody answered within ${settings.approvalTimeout} ms.` };
    }
    const answer = approvalAnswer.safeParse(payload).data;
    if (!answer) continue;

    // A governor that throws on one sender must not end the run for those who may answer.
    const { moved, ...judgement } = await ctx
      .step("judge-approval", () => judge(settings.governor, selected, value, answer, sender), settings.reads)
      .catch((error: unknown): Judgement => ({ outcome: "check-failed", reason: excerpt(messageOf(error)) }));
    journal.write({ verdict: { selectionId, answerId: answer.answerId, by: sender, ...judgement } });
    if (!settles(judgement.outcome)) continue;
    if (judgement.outcome === "approved") return { value: judgement.edited ? judgement.edited.arguments : value };
    const refusal = refuse(turn, selected, moved ?? unapproved);
    return moved ? refusal : { outcome: "denied", reason: judgement.reason };
  }
}

async function judge(
  governor: Governor,
  selected: Selected,
  proposed: unknown,
  answer: ApprovalAnswer,
  sender: Principal | undefined,
): Promise<Judgement> {
  const allowed = async (value: unknown): Promise<boolean> =>
    (await governor.mayApprove(sender, proposalOf(selected, value))) === true;
  if (answer.type === "deny") {
    return (await allowed(proposed)) ? { outcome: "denied", reason: answer.reason } : { outcome: "not-allowed" };
  }
  const frontier = await readFrontier(governor);
  const action = findAction(frontier, selected);
  if (!action) return { outcome: "stale", moved: standingOf(frontier, selected.name) };
  if (answer.input === undefined) return { outcome: (await allowed(proposed)) ? "approved" : "not-allowed" };

  if (!action.schema) return { outcome: "invalid-arguments", reason: `"${action.name}" takes no arguments.` };
  const edit = await validate(action.schema, answer.input);
  if (edit.problem !== undefined) return { outcome: "invalid-arguments", reason: edit.problem };
  // Authority is asked of what will run, so an edit can neither exceed a limit nor be stopped by the original's.
  return (await allowed(edit.value))
    ? { outcome: "approved", edited: { arguments: edit.value } }
    : { outcome: "not-allowed" };
}
