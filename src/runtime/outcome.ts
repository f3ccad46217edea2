import { OutcomeRefusedError } from "./errors.ts";
import type { EventFields, Recorder } from "./events.ts";
import type { Outcome } from "./flow.ts";
import { checkName, show } from "./limits.ts";

export type RecordedOutcome = EventFields["outcome.recorded"];

export const OUTCOME_FIELDS: readonly string[] = ["decisionId", "key", "score", "success"];

/** An execution's decisions and scores so far, and the rules for adding one, in the flow or after it. */
export class Scores {
  #decisions: Set<string> | undefined;
  #scores: Map<string, number> | undefined;

  decided(id: string): void {
    this.#decisions ??= new Set();
    this.#decisions.add(id);
  }

  scored({ decisionId, key, score }: RecordedOutcome): void {
    this.#scores ??= new Map();
    this.#scores.set(`${decisionId ?? ""}\n${key}`, score);
  }

  /** The event to record, or undefined when this very score is there already. */
  admit(outcome: Outcome, by: Recorder, supersede: boolean): RecordedOutcome | undefined {
    const { decisionId, key, success } = outcome;
    checkName("An outcome's key", key);
    if (success !== undefined && typeof success !== "boolean") {
      throw new OutcomeRefusedError(`Outcome "${key}" has success ${show(success)}. Use true or false.`);
    }
    const score = outcome.score === undefined && success !== undefined ? Number(success) : outcome.score;
    if (typeof score !== "number" || !Number.isFinite(score)) {
      throw new OutcomeRefusedError(`Outcome "${key}" has score ${show(score)}. Give a finite score, or success.`);
    }
    if (decisionId !== undefined && !this.#decisions?.has(decisionId)) {
      throw new OutcomeRefusedError(
        `Outcome "${key}" names the decision ${show(decisionId)}, but the execution made ${show([...(this.#decisions ?? [])])}. Name one of those.`,
      );
    }
    const earlier = this.#scores?.get(`${decisionId ?? ""}\n${key}`);
    if (earlier === score) return undefined;
    if (earlier === undefined || supersede) return { decisionId, key, score, success, by };
    throw new OutcomeRefusedError(
      `Outcome "${key}" already has score ${earlier}, not ${score}. Use another key, or recordOutcome with supersede: true.`,
    );
  }
}
