/** Policies that turn a score for each action into odds. */

import { type Context, InvalidInputError, type Policy, show } from "../learning/index.ts";
import { actionTable, type ByAction, entriesFor, placeOf } from "./actions.ts";
import { certain, contextFree, contextual, exploring, greatest, greedy, normalized } from "./distribution.ts";
import { checkFinite, checkPositive, checkShare, type Identity, identityOf } from "./options.ts";

/** Higher is better: a table by action, or a function where the context matters. */
export type Scores<A> = ByAction<number> | ((context: Context, action: A) => number);

type Finder<A> = (context: Context, actions: readonly A[]) => A;

export type EpsilonGreedyOptions<A> = Identity & {
  /** The share of choices that is spread over all actions, the best included. */
  readonly epsilon: number;
} & (
    | { readonly scores: Scores<A>; readonly greedy?: undefined }
    | {
        /** The best action, or a function that finds it. */
        readonly greedy: A | Finder<A>;
        readonly scores?: undefined;
      }
  );

export interface SoftmaxOptions<A> extends Identity {
  readonly scores: Scores<A>;
  /** In the scores' units: an action that scores this much less is e times less likely. Default 1. */
  readonly temperature?: number;
}

/**
 * Mostly the best action, and sometimes any.
 *
 * @example
 * epsilonGreedyPolicy({ id: "route", epsilon: 0.1, greedy: "small" });
 */
export function epsilonGreedyPolicy(options: EpsilonGreedyOptions<string>): Policy<string>;
export function epsilonGreedyPolicy<A>(options: EpsilonGreedyOptions<A>): Policy<A>;
export function epsilonGreedyPolicy<A>(options: EpsilonGreedyOptions<A>): Policy<A> {
  const { epsilon, scores, greedy: best, ...rest } = options ?? {};
  const identity = identityOf("epsilonGreedyPolicy", rest);
  checkShare("epsilon", epsilon);
  if ((scores === undefined) === (best === undefined)) {
    throw new InvalidInputError(`Policy "${identity.id}" needs either greedy or scores, and not both.`);
  }
  if (scores !== undefined) return scoredPolicy(identity, scores, (values) => exploring(greedy(values), epsilon));

  const around = (action: unknown, actions: readonly A[]): number[] =>
    exploring(certain(placeOf(identity.id, action, actions), actions.length), epsilon);
  const select =
    typeof best === "function"
      ? contextual<A>((context, actions) => around((best as Finder<A>)(context, actions), actions))
      : contextFree<A>((actions) => around(best, actions));
  return Object.freeze({ ...identity, select });
}

/** Odds in proportion to `exp(score / temperature)`. */
export function softmax<A = string>(options: SoftmaxOptions<A>): Policy<A> {
  const { scores, temperature = 1, ...rest } = options ?? {};
  const identity = identityOf("softmax", rest);
  checkPositive("temperature", temperature);
  return scoredPolicy(identity, scores, (values) => {
    const best = greatest(values);
    return normalized(values.map((value) => Math.exp((value - best) / temperature)));
  });
}

function scoredPolicy<A>(
  identity: Required<Identity>,
  scores: Scores<A>,
  odds: (scores: number[]) => number[],
): Policy<A> {
  if (typeof scores !== "function") {
    const table = actionTable("scores", scores, (what, score) => {
      checkFinite(what, score);
      return score;
    });
    const select = contextFree<A>((actions) => odds(entriesFor(`The scores of "${identity.id}"`, table, actions)));
    return Object.freeze({ ...identity, select });
  }
  const score = (context: Context, action: A): number => {
    const value = scores(context, action);
    if (!Number.isFinite(value)) checkFinite(`The score that "${identity.id}" gives ${show(action)}`, value);
    return value;
  };
  const select = contextual<A>((context, actions) => odds(actions.map((action) => score(context, action))));
  return Object.freeze({ ...identity, select });
}
