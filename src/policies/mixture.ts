/** Policies made of others. Each reports the odds of the whole, and draws through its parts, so a sticky part stays sticky. */

import { type Choice, choiceProblem, InvalidInputError, indexOfAction, type Policy } from "../learning/index.ts";
import { certain, type ExactChoice, exploring, randomPoint } from "./distribution.ts";
import { bucketOf } from "./stable-bucket.ts";

export type ExactSelect<A> = (...question: Parameters<Policy<A>["select"]>) => ExactChoice<A>;

/**
 * A policy that does not state all its odds is taken at its answer: given that answer, the mixture's odds are known
 * exactly, and they weigh a reward as fairly as the overall ones would.
 */
export function exactSelect<A>(policy: Policy<A>): ExactSelect<A> {
  return (context, actions, draw) => {
    const { action, propensity, probabilities: stated }: Choice<A> = policy.select(context, actions, draw) ?? {};
    const problem = choiceProblem(action, actions, propensity, stated);
    if (problem) throw new InvalidInputError(`Policy "${policy.id}" gave an unusable choice: ${problem}.`);
    const index = indexOfAction(actions, action);
    if (stated) return choose(index, actions, stated);
    if (propensity === undefined || actions.length !== 2) return choose(index, actions, certain(index, actions.length));
    return choose(index, actions, index === 0 ? [propensity, 1 - propensity] : [1 - propensity, propensity]);
  };
}

/** A share `floor` of the choices goes to any action alike. */
export function withFloor<A>(select: ExactSelect<A>, floor: number): ExactSelect<A> {
  if (floor === 0) return select;
  return (context, actions, draw) => {
    const { action, probabilities } = select(context, actions, draw);
    const point = randomPoint(draw);
    const index = point < floor ? Math.floor((point / floor) * actions.length) : indexOfAction(actions, action);
    return choose(index, actions, exploring(probabilities, floor));
  };
}

/** A `share` of the units, or of the choices where there is no unit, goes to `canary`. */
export function withCanary<A>(
  rest: ExactSelect<A>,
  canary: ExactSelect<A>,
  share: number,
  salt: string,
): ExactSelect<A> {
  if (share === 0) return rest;
  if (share === 1) return canary;
  return (context, actions, draw) => {
    const usual = rest(context, actions, draw);
    const trial = canary(context, actions, draw);
    const point = draw?.unit === undefined ? randomPoint(draw) : bucketOf(salt, draw.unit);
    const mixed = usual.probabilities.map((p, i) =>
      Math.min(1, (1 - share) * p + share * (trial.probabilities[i] as number)),
    );
    return choose(indexOfAction(actions, (point < share ? trial : usual).action), actions, mixed);
  };
}

function choose<A>(index: number, actions: readonly A[], probabilities: readonly number[]): ExactChoice<A> {
  return { action: actions[index] as A, propensity: probabilities[index] as number, probabilities };
}
