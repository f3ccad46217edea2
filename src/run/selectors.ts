/** The strategies that need no model, and the hybrid that joins a fast one to a slow one. */

import { checkPolicy, drawFromPolicy, type Policy } from "../learning/index.ts";
import { InvalidInputError } from "../runtime/errors.ts";
import type { Context, PolicyStamp } from "../runtime/events.ts";
import type { Call } from "../runtime/json-model.ts";
import { show } from "../runtime/limits.ts";
import { checkFraction, checkWhole } from "./limits.ts";
import type { SelectionStrategy } from "./record/entities.ts";
import type { Catalogue } from "./situation.ts";

export interface Question {
  readonly catalogue: Catalogue;
  /** What the decision logs as its context. */
  readonly features: Context;
  readonly unit?: string;
}

export interface Answer {
  /** Undefined when the selector named none. */
  readonly action?: string;
  readonly confidence?: number;
  readonly policy?: PolicyStamp;
  /** The lowest confidence among the actions that this draw could have given, where that is known. */
  leastConfidence?(): number;
}

export interface SingleSelector {
  readonly strategy: Exclude<SelectionStrategy, "Hybrid">;
  readonly statesConfidence: boolean;
  select(question: Question, call: Call): Answer | Promise<Answer>;
}

export interface HybridOptions {
  /** A `rule`, or `fastTyped` with its `confidence` option. */
  readonly fast: SingleSelector;
  readonly fallback: SingleSelector;
  /** The fast choice stands at this confidence or above. */
  readonly threshold: number;
  /** Milliseconds after which the fast selector has failed. Default 5,000. */
  readonly fastTimeout?: number;
}

export interface HybridSelector extends Required<HybridOptions> {
  readonly strategy: "Hybrid";
}

export type Selector = SingleSelector | HybridSelector;

/** A bare name has confidence 1. With undefined the rule abstains. */
export type RuleAnswer = string | { readonly action: string; readonly confidence: number } | undefined;

/** Selects with a function. It logs no propensity, because nothing says that a function is not random. */
export function rule(
  choose: (catalogue: Catalogue, call: Call) => RuleAnswer | PromiseLike<RuleAnswer>,
): SingleSelector {
  if (typeof choose !== "function") throw new InvalidInputError(`rule needs a function, but got ${show(choose)}.`);
  return {
    strategy: "Rule",
    statesConfidence: true,
    async select({ catalogue }: Question, call: Call): Promise<Answer> {
      const answer = await choose(catalogue, call);
      if (answer === undefined) return {};
      const { action, confidence } = typeof answer === "string" ? { action: answer, confidence: 1 } : (answer ?? {});
      if (typeof action !== "string") {
        throw new InvalidInputError(
          `A rule must give a name, { action, confidence } or undefined, not ${show(answer)}.`,
        );
      }
      checkFraction("A rule's confidence", confidence);
      return { action, confidence };
    },
  };
}

export interface FastTypedOptions {
  /**
   * How likely the choice is to be right, from 0 to 1, which a hybrid needs. `"probability"` takes the
   * odds of the draw. That suits a classifier, but a greedy policy's odds are 1 however little it knows.
   */
  readonly confidence?: "probability" | ((features: Context, action: string) => number);
}

/** Selects with a policy over the turn's features, and logs the odds that it drew with. */
export function fastTyped(policy: Policy, { confidence: measure }: FastTypedOptions = {}): SingleSelector {
  checkPolicy("The policy of fastTyped", policy);
  if (measure !== undefined && measure !== "probability" && typeof measure !== "function") {
    throw new InvalidInputError(`confidence must be a function or "probability", but is ${show(measure)}.`);
  }
  return {
    strategy: "FastTyped",
    statesConfidence: measure !== undefined,
    select({ catalogue, features, unit }: Question): Answer {
      const names = catalogue.actions.map(({ name }) => name);
      const { action, stamp } = drawFromPolicy("fastTyped", policy, features, names, { unit });
      const { propensity, probabilities } = stamp;
      const confidenceIn = (name: string, odds?: number): number | undefined =>
        measure === "probability" ? odds : measure?.(features, name);
      const confidence = confidenceIn(action, propensity);
      if (confidence !== undefined) checkFraction("A policy's confidence", confidence);
      return {
        action,
        confidence,
        policy: stamp,
        leastConfidence(): number {
          if (propensity === 1) return confidence ?? 0;
          const each = names.map((name, i) => (probabilities?.[i] === 0 ? 1 : confidenceIn(name, probabilities?.[i])));
          // A draw whose confidence is missing or out of range would fall back at any threshold.
          return Math.min(...each.map((value) => (typeof value === "number" && value <= 1 ? value : -1)));
        },
      };
    },
  };
}

/** Takes the fast choice when it is confident, and asks the fallback when it is not, abstains or fails. */
export function hybrid({ fast, fallback, threshold, fastTimeout = 5_000 }: HybridOptions): HybridSelector {
  for (const [role, selector] of Object.entries({ fast, fallback })) {
    if (typeof selector?.select === "function") continue;
    throw new InvalidInputError(`A hybrid's ${role} must come from rule, fastTyped or reasoningModel.`);
  }
  if (!fast.statesConfidence) {
    throw new InvalidInputError("A hybrid's fast selector must be a rule, or fastTyped(policy, { confidence }).");
  }
  checkFraction("A hybrid's threshold", threshold);
  checkWhole("A hybrid's fastTimeout", fastTimeout, 1, 2 ** 31 - 1);
  return { strategy: "Hybrid", fast, fallback, threshold, fastTimeout };
}
