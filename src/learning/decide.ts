import { InvalidInputError } from "../runtime/errors.ts";
import type { Context, PolicyStamp } from "../runtime/events.ts";
import type { FlowContext } from "../runtime/flow.ts";
import { show } from "../runtime/limits.ts";
import { choiceProblem, indexOfAction } from "../runtime/propensity.ts";
import { checkPolicy, type Policy, shapeProblem } from "./policy.ts";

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
  options: DecideWithPolicyOptions = {},
): Promise<A> {
  let stamp: PolicyStamp | undefined;
  const decider = (): A => {
    const drawn = drawFromPolicy(name, policy as Policy<A>, context, actions, options);
    stamp = drawn.stamp;
    return drawn.action;
  };
  return ctx.decide(name, decider, { context, alternatives: actions, policy: () => stamp, unit: options.unit });
}

/** Asks `policy` once and checks its answer, for a caller that records the choice with `ctx.decide` itself. */
export function drawFromPolicy<A>(
  name: string,
  policy: Policy<A>,
  context: Context,
  actions: readonly A[],
  { unit, random = Math.random }: DecideWithPolicyOptions = {},
): { action: A; stamp: PolicyStamp } {
  checkPolicy(`The policy for "${name}"`, policy);
  if (!Array.isArray(actions) || actions.length === 0 || new Set(actions).size < actions.length) {
    throw new InvalidInputError(`"${name}" needs a list of one or more distinct actions, but got ${show(actions)}.`);
  }
  const { id, version } = policy;
  const choice = policy.select(context, actions, { unit, random });
  const problem =
    shapeProblem(choice) ?? choiceProblem(choice.action, actions, choice.propensity, choice.probabilities);
  if (problem) throw new InvalidInputError(`Policy "${id}" gave "${name}" an unusable choice: ${problem}.`);
  const { action, probabilities } = choice;
  const propensity = choice.propensity ?? probabilities?.[indexOfAction(actions, action)];
  if (propensity === undefined) return { action, stamp: { id, version } };
  if (probabilities === undefined) return { action, stamp: { id, version, propensity } };
  // Copied, because a policy may fill the same array again before this one is written.
  return { action, stamp: { id, version, propensity, probabilities: Array.from(probabilities) } };
}

/** Lets a policy over all strings or numbers choose among literals, and the result keep their type. */
type Widened<A> = A extends string
  ? string
  : A extends number
    ? number
    : A extends boolean
      ? boolean
      : { -readonly [Key in keyof A]: Widened<A[Key]> };
