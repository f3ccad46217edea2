/** Puts one question to a selector, inside a step, and gives back plain data for the log. */

import { messageOf } from "../runtime/errors.ts";
import type { PolicyStamp } from "../runtime/events.ts";
import { LIMITS } from "../runtime/limits.ts";
import { within } from "../runtime/within.ts";
import type { Usage } from "./budget.ts";
import { type Meter, MeteredCall } from "./call.ts";
import { defined } from "./defined.ts";
import { excerpt } from "./limits.ts";
import type { SelectionStrategy } from "./record/entities.ts";
import type { Answer, HybridSelector, Question, Selector, SingleSelector } from "./selectors.ts";

export interface Nomination {
  readonly strategy: SelectionStrategy;
  readonly action?: string;
  readonly confidence?: number;
  readonly policy?: PolicyStamp;
  readonly fellBackTo?: SelectionStrategy;
  readonly latencyMs: number;
  readonly usage?: Usage;
}

export interface Consultation {
  readonly served: Nomination;
  /** The fast choice of a hybrid that was not confident enough. */
  readonly overruled?: Nomination;
  /** Why a hybrid's fast selector gave no choice. */
  readonly fastFailure?: string;
}

export async function consult(selector: Selector, question: Question, meter: Meter): Promise<Consultation> {
  const call = new MeteredCall(meter);
  const consultation = await (selector.strategy === "Hybrid"
    ? consultBoth(selector, question, call)
    : consultOne(selector, question, call));
  // An earlier attempt may have failed for what it drew, which makes the other actions likelier than the policy says.
  return meter.attempt.attempt === 1 ? consultation : { ...consultation, served: withoutOdds(consultation.served) };
}

async function consultOne(selector: SingleSelector, question: Question, call: MeteredCall): Promise<Consultation> {
  return { served: nominate(selector.strategy, await selector.select(question, call), call) };
}

async function consultBoth(hybrid: HybridSelector, question: Question, call: MeteredCall): Promise<Consultation> {
  const { fallback, threshold } = hybrid;
  let answer: Answer;
  try {
    answer = await askFast(hybrid, question, call);
    if (answer.confidence !== undefined && answer.confidence >= threshold) {
      return { served: nominate("Hybrid", { ...answer, policy: servedOdds(answer, threshold) }, call) };
    }
  } catch (error) {
    call.signal.throwIfAborted();
    const served = nominate("Hybrid", await fallback.select(question, call), call);
    return { served: { ...withoutOdds(served), fellBackTo: fallback.strategy }, fastFailure: messageOf(error) };
  }
  const overruled = { ...nominate("Hybrid", { ...answer, policy: undefined }, call), fellBackTo: fallback.strategy };
  const { served } = await consultOne(fallback, question, new MeteredCall(call.meter));
  return { served: withoutOdds(served), overruled };
}

async function askFast({ fast, fastTimeout }: HybridSelector, question: Question, call: MeteredCall): Promise<Answer> {
  const answer = await within(fastTimeout, fast.select(question, call));
  if (question.catalogue.actions.some(({ name }) => name === answer.action)) return answer;
  throw new Error(unlisted(answer.action));
}

export function unlisted(action: string | undefined): string {
  return action === undefined ? "No action was named." : `${JSON.stringify(action)} is not in the catalogue.`;
}

/** Had another draw fallen back, the fallback might have served this same action, so its true odds are unknown. */
function servedOdds({ policy, leastConfidence }: Answer, threshold: number): PolicyStamp | undefined {
  return (leastConfidence?.() ?? 0) >= threshold ? policy : nameOnly(policy);
}

/** A fallback's own odds hold only given that the fast selector gave way. */
function withoutOdds(nomination: Nomination): Nomination {
  return defined({ ...nomination, policy: nameOnly(nomination.policy) });
}

function nameOnly(policy: PolicyStamp | undefined): PolicyStamp | undefined {
  return policy && { id: policy.id, version: policy.version };
}

function nominate(strategy: SelectionStrategy, { action, confidence, policy }: Answer, call: MeteredCall): Nomination {
  const { latencyMs, usage } = call;
  const named = action && excerpt(action, LIMITS.nameLength);
  return defined({ strategy, action: named, confidence, policy, latencyMs, usage });
}
