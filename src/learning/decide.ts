import { InvalidInputError } from "../runtime/errors.ts";
import type { Context, PolicyStamp } from "../runtime/events.ts";
import type { FlowContext } from "../runtime/flow.ts";
import { show } from "../runtime/limits.ts";
import { choiceProblem, indexOfAction } from "../runtime/propensity.ts";
import { checkPolicy, type Policy } from "./policy.ts";

export interface DecideWithPolicyOptions {
  /** Whom the choice is for. A sticky policy keys on it, and evaluation counts a unit once. */
  readonly unit?: string;
  /** The policy's source of chance. Default `Math.random`. */
  readonly random?: () => number;
}

/**
 * Lets `policy` choose, and records all that evaluation needs. Replay never consults the policy.
 *
 * @example
 * const model = await decideWithPolicy(ctx, "route", policy, { topic }, ["small", "large"]); // "small" | "large"
 */
export function decideWithPolicy<const A>(
  ctx: Pick<FlowContext, "decide">,
  name: string,
  policy: Policy<NoInfer<A>> | Policy<NoInfer<Widened<A>>>,
  context: Context,
  actions: readonly A[],
  { unit, random = Math.random }: DecideWithPolicyOptions = {},
): Promise<A> {
  let stamp: PolicyStamp | undefined;
  const decider = (): A => {
    checkPolicy(`The policy for "${name}"`, policy);
    if (!Array.isArray(actions) || actions.length === 0 || new Set(actions).size < actions.length) {
      throw new InvalidInputError(`"${name}" needs a list of one or more distinct actions, but got ${show(actions)}.`);
    }
    const { action, propensity, probabilities } =
      (policy as Policy<A>).select(context, actions, { unit, random }) ?? {};
    const problem = choiceProblem(action, actions, propensity, probabilities);
    if (problem) throw new InvalidInputError(`Policy "${policy.id}" gave "${name}" an unusable choice: ${problem}.`);
    stamp = { id: policy.id, version: policy.version };
    if (probabilities) {
      // Copied, because a policy may fill the same array again before this one is written.
      const stated = propensity ?? probabilities[indexOfAction(actions, action)];
      stamp = { ...stamp, propensity: stated, probabilities: Array.from(probabilities) };
    } else if (propensity !== undefined) stamp = { ...stamp, propensity };
    return action;
  };
  return ctx.decide(name, decider, { context, alternatives: actions, policy: () => stamp, unit });
}

/** Lets a policy over all strings or numbers choose among literals, and the result keep their type. */
type Widened<A> = A extends string ? string : A extends number ? number : A;
