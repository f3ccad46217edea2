/** Listing and answering approvals, from any process on the store. */

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Caller } from "../runtime/access.ts";
import type { ExecutionStatus, ExecutionSummary, Loom } from "../runtime/api.ts";
import { ExecutionStateError, InvalidInputError } from "../runtime/errors.ts";
import type { Principal } from "../runtime/events.ts";
import { checkFields, checkName, checkNumber, show } from "../runtime/limits.ts";
import { type ApprovalAnswer, approvalSignal } from "./approval-answer.ts";
import { type ApprovalRequest, type Entry, readEntries, settles, type Verdict } from "./journal.ts";
import { jsonText } from "./json-text.ts";
import { checkWhole, RUN_LIMITS } from "./limits.ts";

/** Names one approval. A `PendingApproval` is one. */
export interface ApprovalRef {
  readonly executionId: string;
  readonly selectionId: string;
}

export interface PendingApproval extends ApprovalRequest {
  readonly executionId: string;
  readonly flow: string;
  /** `arguments` as JSON for a page or a terminal, with bigints and maps spelled out. */
  readonly argumentsJson: string;
}

export interface ApprovalFilter extends Caller {
  readonly executionId?: string;
  readonly flow?: string;
  /** Default all. */
  readonly limit?: number;
}

export interface AnswerOptions extends Caller {
  /** Milliseconds to wait for the run's verdict before the outcome is `queued`. Default 10,000. */
  readonly wait?: number;
}

export interface ApproveOptions extends AnswerOptions {
  /** Input for the action's schema, to be executed in place of the proposed arguments. */
  readonly arguments?: unknown;
}

export interface DenyOptions extends AnswerOptions {
  /** The selector sees this on its next turn. */
  readonly reason: string;
}

export type AnswerOutcome = Verdict["outcome"] | "already-answered" | "not-pending" | "queued";

export interface AnswerResult {
  /** Whether this answer is the one that decided the approval. */
  readonly ok: boolean;
  readonly outcome: AnswerOutcome;
  /** The outcome in a sentence, for the person who answered. */
  readonly message: string;
  /** With `already-answered`, who was first. Undefined when the host was. */
  readonly by?: Principal;
}

const ACTIVE: readonly ExecutionStatus[] = ["waiting", "running", "queued"];
const PAGE = 200;
/** A misspelt option would approve the unedited arguments, or answer with the host's authority. */
const ANSWER_FIELDS = ["principal", "system", "wait"];

/** The approvals that the caller may read and nobody has decided, those of the newest execution first. */
export async function pendingApprovals(loom: Loom, filter: ApprovalFilter = {}): Promise<PendingApproval[]> {
  const { limit = Number.MAX_SAFE_INTEGER } = filter;
  checkWhole("limit", limit, 1, Number.MAX_SAFE_INTEGER);
  const pending: PendingApproval[] = [];
  for await (const page of activeExecutions(loom, filter)) {
    pending.push(...(await Promise.all(page.map((execution) => pendingIn(loom, execution, filter)))).flat());
    if (pending.length >= limit) break;
  }
  return pending.slice(0, limit);
}

async function pendingIn(loom: Loom, { id, flow }: ExecutionSummary, caller: Caller): Promise<PendingApproval[]> {
  const open = new Map<string, ApprovalRequest>();
  for (const { request, verdict } of await readEntries(loom, id, caller)) {
    if (request) open.set(request.selectionId, request);
    if (verdict && settles(verdict.outcome)) open.delete(verdict.selectionId);
  }
  return [...open.values()].map((request) => ({
    executionId: id,
    flow,
    ...request,
    argumentsJson: jsonText(request.arguments),
  }));
}

async function* activeExecutions(loom: Loom, filter: ApprovalFilter): AsyncGenerator<ExecutionSummary[]> {
  const { executionId, flow, principal, system } = filter;
  if (executionId !== undefined) {
    const execution = await loom.status(executionId, filter);
    if (ACTIVE.includes(execution.status) && (flow ?? execution.flow) === execution.flow) yield [execution];
    return;
  }
  let page: ExecutionSummary[] = [];
  do {
    page = await loom.list({ principal, system, flow, status: ACTIVE, limit: PAGE, after: page.at(-1)?.id });
    yield page;
  } while (page.length === PAGE);
}

/** Approves one selection, once. The run asks its governor whether this caller may, and reports back. */
export async function approve(loom: Loom, approval: ApprovalRef, options: ApproveOptions = {}): Promise<AnswerResult> {
  checkFields("The options of approve", options, ["arguments", ...ANSWER_FIELDS]);
  return send(loom, approval, { type: "approve", answerId: randomUUID(), input: options.arguments }, options);
}

/** Denies one selection. It takes the same authority as approving it. */
export async function deny(loom: Loom, approval: ApprovalRef, options: DenyOptions): Promise<AnswerResult> {
  const reason = options?.reason;
  if (typeof reason !== "string" || reason.trim() === "" || reason.length > RUN_LIMITS.reasonLength) {
    throw new InvalidInputError(
      `A denial needs a reason of 1 to ${RUN_LIMITS.reasonLength} characters, but has ${show(reason)}.`,
    );
  }
  checkFields("The options of deny", options, ["reason", ...ANSWER_FIELDS]);
  return send(loom, approval, { type: "deny", answerId: randomUUID(), reason }, options);
}

async function send(
  loom: Loom,
  approval: ApprovalRef,
  answer: ApprovalAnswer,
  { principal, system, wait = 10_000 }: AnswerOptions,
): Promise<AnswerResult> {
  checkName("An approval's executionId", approval?.executionId);
  checkName("An approval's selectionId", approval.selectionId);
  checkNumber("wait", wait);
  const { executionId, selectionId } = approval;
  const caller = { principal, system };
  const look = async (): Promise<AnswerResult | undefined> => {
    // The status is read first, so that a run seen to have ended has all its verdicts in the log.
    const { status } = await loom.status(executionId, caller);
    const entries = await readEntries(loom, executionId, caller);
    if (answer.type === "approve" && answer.input === undefined) checkUnedited(entries, approval);
    const result = resultOf(entries, approval, answer.answerId);
    if (result || ACTIVE.includes(status)) return result;
    return { ok: false, outcome: "not-pending", message: `Execution "${executionId}" is ${status}.` };
  };

  let result = await look();
  if (result) return result;
  await loom.signal(executionId, approvalSignal(selectionId), answer, { ...caller, key: answer.answerId }).catch(
    // The run has just ended, and the next look says how.
    (error: unknown) => (error instanceof ExecutionStateError ? undefined : Promise.reject(error)),
  );
  const deadline = performance.now() + wait;
  for (let pause = 2; ; pause = Math.min(pause * 2, 250)) {
    result = await look();
    if (result) return result;
    const left = deadline - performance.now();
    if (left <= 0) return { ok: false, outcome: "queued", message: MESSAGES.queued };
    await sleep(Math.min(pause, left));
  }
}

/** Changing a pending approval's own `arguments` looks like an edit, and must not approve the original. */
function checkUnedited(entries: readonly Entry[], approval: ApprovalRef & { readonly arguments?: unknown }): void {
  const request = entries.find(({ request }) => request?.selectionId === approval.selectionId)?.request;
  if (!request || approval.arguments === undefined) return;
  const [shown, proposed] = [approval, request].map((side) => JSON.parse(jsonText(side.arguments)));
  if (isDeepStrictEqual(shown, proposed)) return;
  throw new InvalidInputError(
    "This approval holds other arguments than were proposed. To edit them, call approve(loom, approval, { arguments }).",
  );
}

const MESSAGES: Record<Verdict["outcome"] | "queued", string> = {
  approved: "Approved.",
  denied: "Denied.",
  stale: "The case moved while this was waiting, so the selection was refused and nothing was executed.",
  "timed-out": "The approval timed out, and nothing was executed.",
  "not-allowed": "The governor does not let this sender answer. The approval is still pending.",
  "invalid-arguments": "The action's schema refused the edit, and the approval is still pending.",
  "check-failed": "The governor failed while checking this answer, and the approval is still pending.",
  queued: "The answer is stored, but no worker has judged it yet. One that runs this flow will.",
};

function resultOf(entries: readonly Entry[], approval: ApprovalRef, answerId: string): AnswerResult | undefined {
  const { executionId, selectionId } = approval;
  if (!entries.some(({ request }) => request?.selectionId === selectionId)) {
    const message = `Execution "${executionId}" has asked for no approval of selection "${selectionId}".`;
    return { ok: false, outcome: "not-pending", message };
  }
  for (const { verdict } of entries) {
    if (verdict?.selectionId !== selectionId) continue;
    const { outcome, reason, by } = verdict;
    const decided = outcome === "approved" || outcome === "denied";
    if (verdict.answerId === answerId) {
      return {
        ok: decided,
        outcome,
        message: reason && !decided ? `${MESSAGES[outcome]} ${reason}` : MESSAGES[outcome],
      };
    }
    if (decided) {
      const message = `Already ${outcome} by ${by ? `"${by.id}"` : "the host"}. This answer changed nothing.`;
      return { ok: false, outcome: "already-answered", message, by };
    }
    if (settles(outcome)) return { ok: false, outcome, message: MESSAGES[outcome] };
  }
  return undefined;
}
