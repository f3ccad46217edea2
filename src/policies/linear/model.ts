/** A trained model, which predicts each action's reward as a linear function of the encoded context. */

import type { Policy } from "../../learning/index.ts";
import { actionKey, perActionSet } from "../actions.ts";
import { contextual, exploring, greedy } from "../distribution.ts";
import { createEncoder, type FieldEncoding, type SparseVector } from "./encoder.ts";
import { quadraticForm } from "./symmetric.ts";
import { chancesOfBeingBest } from "./thompson.ts";

export const ALGORITHMS = ["linucb", "thompson"] as const;
export type Algorithm = (typeof ALGORITHMS)[number];

export interface Estimate {
  readonly weights: readonly number[];
  /** The weights' covariance: its lower triangle, or in a large model its diagonal. */
  readonly covariance: readonly number[];
}

export interface LinearModel {
  readonly kind: Algorithm;
  readonly alpha: number;
  readonly epsilon: number;
  readonly fields: readonly FieldEncoding[];
  readonly actions: readonly (Estimate & { readonly action: string; readonly rows: number })[];
  /** For an action that training never saw: the average action, give or take how much actions differ. */
  readonly unseen: Estimate;
}

interface Arm {
  readonly weights: Float64Array;
  readonly covariance: Float64Array;
}

export function linearSelect<A>(model: LinearModel): Policy<A>["select"] {
  const { kind, alpha, epsilon } = model;
  const encode = createEncoder(model.fields);
  const unseen = armOf(model.unseen);
  const known = new Map(model.actions.map((estimate) => [estimate.action, armOf(estimate)]));
  const armsFor = perActionSet((actions: readonly A[]) => actions.map((a) => known.get(actionKey(a)) ?? unseen));

  // A snapshot never learns, so a bonus for an unseen action would never shrink, and it would take all traffic for good.
  const bound = (arm: Arm, x: SparseVector): number =>
    mean(arm, x) + (arm === unseen || alpha === 0 ? 0 : alpha * deviation(arm, x));

  return contextual<A>((context, actions) => {
    const arms = armsFor(actions);
    const x = encode(context);
    const odds =
      kind === "linucb" || alpha === 0
        ? greedy(arms.map((arm) => bound(arm, x)))
        : chancesOfBeingBest(
            arms.map((arm) => mean(arm, x)),
            arms.map((arm) => alpha * deviation(arm, x)),
          );
    return epsilon === 0 ? odds : exploring(odds, epsilon);
  });
}

function armOf({ weights, covariance }: Estimate): Arm {
  return { weights: Float64Array.from(weights), covariance: Float64Array.from(covariance) };
}

function mean({ weights }: Arm, { indices, values, length }: SparseVector): number {
  let sum = 0;
  for (let i = 0; i < length; i++) sum += (weights[indices[i] as number] as number) * (values[i] as number);
  return sum;
}

function deviation({ weights, covariance }: Arm, x: SparseVector): number {
  let variance = 0;
  if (covariance.length > weights.length) variance = quadraticForm(covariance, x);
  else {
    const { indices, values, length } = x;
    for (let i = 0; i < length; i++)
      variance += (covariance[indices[i] as number] as number) * (values[i] as number) ** 2;
  }
  return Math.sqrt(Math.max(variance, Number.MIN_VALUE));
}
