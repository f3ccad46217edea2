import {
  type Context,
  checkNumber,
  InvalidInputError,
  type Policy,
  refuseUnknownOptions,
  show,
} from "../learning/index.ts";
import { actionKey } from "./actions.ts";
import { contextual, exploring, greedy } from "./distribution.ts";
import { checkFinite, checkPositive, checkShare, type Identity, identityOf } from "./options.ts";

export interface LinUcbOptions {
  /** The same number of finite values for every context. Include a constant 1 to learn each action's base rate. */
  readonly features: (context: Context) => readonly number[];
  /** The weight of the confidence bonus. Default 1. */
  readonly alpha?: number;
  /** How strongly weights are pulled towards 0. Default 1. */
  readonly ridge?: number;
}

export interface SnapshotOptions extends Identity {
  /** The share of choices spread over all actions. With the default, 0, the log can evaluate no other policy. */
  readonly epsilon?: number;
  /** When the last decision that was learned from was made, so that evaluation leaves those out. */
  readonly trainedUntil?: number;
}

interface Arm {
  /** The inverse of `ridge * I + sum of x xᵀ`, row by row. */
  readonly inverse: Float64Array;
  readonly weights: Float64Array;
}

/**
 * Disjoint LinUCB over features of your own, learning one reward at a time in O(d²). To learn from
 * a whole log of raw contexts, use `trainPolicy`.
 */
export class LinUcb<A = string> {
  readonly #features: LinUcbOptions["features"];
  readonly #alpha: number;
  readonly #ridge: number;
  readonly #arms = new Map<string, Arm>();
  #dimension: number | undefined;

  constructor(options: LinUcbOptions) {
    const { features, alpha = 1, ridge = 1, ...unknown } = options ?? {};
    refuseUnknownOptions("LinUcb", unknown);
    if (typeof features !== "function") {
      throw new InvalidInputError("LinUcb needs features, a function from a context to a list of numbers.");
    }
    checkNumber("alpha", alpha);
    checkPositive("ridge", ridge);
    this.#features = features;
    this.#alpha = alpha;
    this.#ridge = ridge;
  }

  update(context: Context, action: A, reward: number): void {
    checkFinite("A reward", reward);
    const x = this.#encode(context);
    const d = x.length;
    const key = actionKey(action);
    const arm = this.#arms.get(key) ?? this.#untried(d);
    this.#arms.set(key, arm);

    // Sherman-Morrison: (A + x xᵀ)⁻¹ = A⁻¹ - u uᵀ / (1 + xᵀu), where u = A⁻¹x.
    const { inverse, weights } = arm;
    const u = x.map((_, row) => dot(x, inverse, row * d));
    const scale = 1 / (1 + dot(x, u));
    const error = reward - dot(x, weights);
    for (let row = 0; row < d; row++) {
      const gain = (u[row] as number) * scale;
      (weights[row] as number) += gain * error;
      for (let column = 0; column < d; column++) (inverse[row * d + column] as number) -= gain * (u[column] as number);
    }
  }

  /** What has been learned so far, as a policy that later updates leave unchanged. */
  snapshot(options: SnapshotOptions & { readonly version: string }): Policy<A> {
    const { epsilon = 0, trainedUntil, ...rest } = options ?? {};
    const identity = identityOf("snapshot", rest);
    checkShare("epsilon", epsilon);
    const arms = structuredClone(this.#arms);
    const select = contextual<A>((context, actions) => {
      const x = this.#encode(context);
      const bounds = actions.map((action) => {
        const arm = arms.get(actionKey(action));
        if (!arm) return this.#alpha * Math.sqrt(dot(x, x) / this.#ridge);
        const variance = x.reduce((sum, value, row) => sum + value * dot(x, arm.inverse, row * x.length), 0);
        return dot(x, arm.weights) + this.#alpha * Math.sqrt(Math.max(0, variance));
      });
      return exploring(greedy(bounds), epsilon);
    });
    return Object.freeze({ ...identity, trainedUntil, select });
  }

  #encode(context: Context): readonly number[] {
    const x = this.#features(context);
    if (!Array.isArray(x) || x.length === 0 || !Number.isFinite(dot(x, x)) || !x.every(Number.isFinite)) {
      throw new InvalidInputError(`features must give a list of finite numbers, but gave ${show(x)}.`);
    }
    this.#dimension ??= x.length;
    if (x.length === this.#dimension) return x;
    throw new InvalidInputError(`features gave ${x.length} numbers, and ${this.#dimension} before. Keep them alike.`);
  }

  #untried(d: number): Arm {
    const inverse = new Float64Array(d * d);
    for (let i = 0; i < d; i++) inverse[i * d + i] = 1 / this.#ridge;
    return { inverse, weights: new Float64Array(d) };
  }
}

function dot(x: readonly number[], y: ArrayLike<number>, offset: number = 0): number {
  let sum = 0;
  for (let i = 0; i < x.length; i++) sum += (x[i] as number) * (y[offset + i] as number);
  return sum;
}
