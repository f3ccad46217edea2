import type { Choice, Context, Draw } from "../learning/index.ts";
import { checkActions, perActionSet } from "./actions.ts";

/** A choice with all its odds stated, as every policy here makes. */
export type ExactChoice<A> = Required<Choice<A>>;

/** The action whose share of [0, 1) holds `point`. It is never one of probability 0, whatever the rounding. */
export function choiceAt<A>(point: number, actions: readonly A[], probabilities: readonly number[]): ExactChoice<A> {
  let chosen = 0;
  let reached = 0;
  for (let i = 0; i < probabilities.length; i++) {
    const p = probabilities[i] as number;
    if (p === 0) continue;
    chosen = i;
    reached += p;
    if (point < reached) break;
  }
  return { action: actions[chosen] as A, propensity: probabilities[chosen] as number, probabilities };
}

export function randomPoint(draw: Draw | undefined): number {
  return draw ? draw.random() : Math.random();
}

/** A `select` that ignores the context, and so can share one frozen array between calls. */
export function contextFree<A>(
  distribution: (actions: readonly A[]) => number[],
): (context: unknown, actions: readonly A[], draw?: Draw) => ExactChoice<A> {
  const cached = perActionSet((actions: readonly A[]) => {
    const probabilities = distribution(actions);
    // V8 reads a frozen array of numbers more slowly, so the draw uses a private copy.
    return { probabilities, shared: Object.freeze([...probabilities]) };
  });
  return (_context, actions, draw) => {
    const { probabilities, shared } = cached(actions);
    const { action, propensity } = choiceAt(randomPoint(draw), actions, probabilities);
    return { action, propensity, probabilities: shared };
  };
}

/** A `select` that draws from the very odds that it reports. */
export function contextual<A>(
  distribution: (context: Context, actions: readonly A[]) => number[],
): (context: Context, actions: readonly A[], draw?: Draw) => ExactChoice<A> {
  return (context, actions, draw) => {
    checkActions(actions);
    return choiceAt(randomPoint(draw), actions, distribution(context, actions));
  };
}

export function greatest(values: readonly number[]): number {
  let best = Number.NEGATIVE_INFINITY;
  for (const value of values) if (value > best) best = value;
  return best;
}

export function normalized(weights: readonly number[]): number[] {
  let sum = 0;
  for (const weight of weights) sum += weight;
  return weights.map((weight) => weight / sum);
}

/** All the mass on the highest score, in equal parts where several tie. */
export function greedy(scores: readonly number[]): number[] {
  const best = greatest(scores);
  let ties = 0;
  for (const score of scores) if (score === best) ties++;
  return scores.map((score) => (score === best ? 1 : 0) / ties);
}

/** Spreads a share `epsilon` of the mass over all actions. */
export function exploring(probabilities: readonly number[], epsilon: number): number[] {
  const each = epsilon / probabilities.length;
  return probabilities.map((p) => Math.min(1, (1 - epsilon) * p + each));
}

export function certain(index: number, count: number): number[] {
  const probabilities = new Array<number>(count).fill(0);
  probabilities[index] = 1;
  return probabilities;
}
