import { isDeepStrictEqual } from "node:util";
import { inPages } from "../learning/pages.ts";
import type { Caller } from "../runtime/access.ts";
import type { Loom } from "../runtime/api.ts";
import {
  ExecutionDeniedError,
  ExecutionNotTerminalError,
  InvalidInputError,
  OutcomeRefusedError,
} from "../runtime/errors.ts";
import type { Principal } from "../runtime/events.ts";
import { checkNumber, show } from "../runtime/limits.ts";
import { checkCount, checkKeyPart } from "./checks.ts";
import { type DecisionRef, decisionKey } from "./decision-links.ts";
import { defaultReward, type Reward } from "./reward.ts";
import { emptySettlement, type Settlement } from "./settlement.ts";
import { type Closed, specHash, type VoteLedger } from "./vote-ledger.ts";
import type { Claim } from "./vote-log.ts";

export interface SettleOptions {
  readonly ledger: VoteLedger;
  readonly runtime: Pick<Loom, "recordOutcome">;
  readonly decisions: Iterable<DecisionRef> | AsyncIterable<DecisionRef>;
  /** Default `defaultReward()`. */
  readonly reward?: Reward;
  /** Names the reward function and its weights. */
  readonly rewardId: string;
  /** Names this close. Where another settler closed first, theirs is used. */
  readonly closeId: string;
  /** Who records the reward: a principal, or `{ system: true }` for the host. */
  readonly authorize: (decision: DecisionRef) => Principal | Caller | PromiseLike<Principal | Caller>;
  /** Default: the ledger's. */
  readonly clock?: () => number;
  /** How long after its claim a decision may wait for its execution to finish. Default 7 days. */
  readonly maxDeferralMs?: number;
  /** In how many calls on one ledger recording may fail before the decision is abandoned. Default 5. */
  readonly maxAttempts?: number;
}

type Settler = Required<SettleOptions> & { readonly result: Settlement; readonly failures: Map<string, number> };

const WEEK_MS = 7 * 24 * 60 * 60 * 1000;
const AT_ONCE = 256;
const failuresByLedger = new WeakMap<VoteLedger, Map<string, number>>();

/** How the key of every outcome that is settled under `rewardId` begins. */
export function rewardKeyPrefix(rewardId: string): string {
  checkKeyPart("rewardId", rewardId);
  return `ui:${rewardId}:`;
}

export function isNotTerminal(error: unknown): boolean {
  return error instanceof ExecutionNotTerminalError;
}

/**
 * Closes each decision and records its one reward. Any number of settlers may run at once, and one that
 * dies leaves nothing that the next cannot finish. One decision's trouble never stops the others.
 */
export async function settleRewards(options: SettleOptions): Promise<Settlement> {
  const { ledger, reward = defaultReward(), clock = ledger.clock, maxDeferralMs = WEEK_MS, maxAttempts = 5 } = options;
  // A claim is for good, so every mistake that can be is caught before the first.
  checkKeyPart("rewardId", options.rewardId);
  checkKeyPart("closeId", options.closeId);
  checkNumber("maxDeferralMs", maxDeferralMs);
  checkCount("maxAttempts", maxAttempts);
  if (typeof reward !== "function" || (reward as unknown) === defaultReward) {
    throw new InvalidInputError(
      "reward must be a function of a summary, such as the one that defaultReward() returns.",
    );
  }
  if (typeof options.authorize !== "function" || typeof options.runtime?.recordOutcome !== "function") {
    throw new InvalidInputError(
      "settleRewards needs runtime: loom, and authorize: () => principal or { system: true }.",
    );
  }
  const failures = failuresByLedger.get(ledger) ?? new Map<string, number>();
  failuresByLedger.set(ledger, failures);
  const result = emptySettlement();
  const settler: Settler = { ...options, reward, clock, maxDeferralMs, maxAttempts, result, failures };
  for await (const page of inPages(options.decisions, "decisions")) {
    const distinct = [...new Map(page.map((decision) => [decisionKey(decision), decision])).values()];
    while (distinct.length > 0) {
      await Promise.all(distinct.splice(0, AT_ONCE).map((decision) => settle(settler, decision)));
    }
  }
  return result;
}

async function settle(settler: Settler, decision: DecisionRef): Promise<void> {
  const { ledger, result, closeId, rewardId, reward } = settler;
  try {
    const closed = await ledger.close(decision, { closeId, rewardId, weights: reward.weights }, settler.clock());
    if (closed === "contended") result.deferred.push({ decision, reason: "contended" });
    else await settleClosed(settler, decision, closed);
  } catch (error) {
    result.deferred.push({ decision, reason: "failed", error });
  }
}

async function settleClosed(settler: Settler, decision: DecisionRef, { claim, settled }: Closed): Promise<void> {
  const { ledger, result, reward, rewardId } = settler;
  // These refusals are the settler's fault, so the decision stays open to one with the right terms.
  const refuse = (message: string): void =>
    void result.refused.push({ decision, error: new OutcomeRefusedError(message) });
  if (claim.rewardId !== rewardId || !isDeepStrictEqual(claim.weights, reward.weights)) {
    const weights = claim.weights ? `the weights ${show(claim.weights)}` : "a custom reward";
    return refuse(`This decision was closed under rewardId "${claim.rewardId}" with ${weights}. Settle it with those.`);
  }
  // Equal weights give an equal score, so only a custom reward has to be worked out again.
  if (settled && (settled.status !== "recorded" || reward.weights)) {
    return void result.alreadySettled.push({ decision, status: settled.status });
  }
  const summary = await ledger.summary(decision);
  const score = reward(summary);
  if (typeof score !== "number" || !(score >= 0 && score <= 1)) {
    return refuse(`A reward must be from 0 to 1, but "${rewardId}" gave ${show(score)}. Fix it and settle again.`);
  }
  if (settled) {
    if (settled.score === score) return void result.alreadySettled.push({ decision, status: settled.status });
    return refuse(`"${rewardId}" scored this decision ${settled.score}, and now gives ${score}. A reward is final.`);
  }
  const key = `${rewardKeyPrefix(rewardId)}${claim.closeId}:${specHash(claim.spec)}`;
  try {
    const caller = callerOf(await settler.authorize(decision));
    await settler.runtime.recordOutcome(decision.executionId, { decisionId: decision.decisionId, key, score }, caller);
  } catch (error) {
    return answerFailure(settler, decision, claim, error);
  }
  settler.failures.delete(decisionKey(decision));
  if (await ledger.markSettled(decision, { status: "recorded", score })) {
    result.recorded.push({ decision, key, score, summary });
  } else result.deferred.push({ decision, reason: "contended" });
}

async function answerFailure(settler: Settler, decision: DecisionRef, claim: Claim, error: unknown): Promise<void> {
  const { ledger, result, failures } = settler;
  const id = decisionKey(decision);
  const permanent = error instanceof ExecutionDeniedError || error instanceof OutcomeRefusedError;
  const reason = isNotTerminal(error) ? "not-terminal" : "failed";
  if (!permanent) {
    const attempts = (failures.get(id) ?? 0) + 1;
    if (reason === "failed") failures.set(id, attempts);
    const spent =
      reason === "failed" ? attempts >= settler.maxAttempts : settler.clock() - claim.at > settler.maxDeferralMs;
    if (!spent) return void result.deferred.push({ decision, reason, error });
  }
  if (!(await ledger.markSettled(decision, { status: permanent ? "refused" : "abandoned" }))) {
    return void result.deferred.push({ decision, reason: "contended" });
  }
  failures.delete(id);
  if (permanent) result.refused.push({ decision, error });
  else result.abandoned.push({ decision, reason, error });
}

/** The runtime reads a caller with no principal as the host, so nothing vague may reach it. */
function callerOf(who: Principal | Caller): Caller {
  const { id, principal, system } = (who ?? {}) as Partial<Principal> & Caller;
  if (id !== undefined) return { principal: who as Principal };
  if (principal || system === true) return { principal, system };
  throw new InvalidInputError(`authorize gave ${show(who)}. Return a principal, or { system: true }.`);
}
