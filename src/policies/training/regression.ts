/**
 * Ridge regression for each action, from sums that one pass collects. The sums give the same weights
 * as updating an inverse row by row, at the cost of only a row's features that are not 0.
 *
 * An action's weights are the average action's plus its own differences. Each feature's penalty on
 * those is set from how much actions turn out to differ in it, so fields that do not matter add
 * little noise, and an action with few rows stays near the average.
 */

import type { SparseVector } from "../linear/encoder.ts";
import type { Estimate, LinearModel } from "../linear/model.ts";
import { addOuterProduct, diagonalOf, dot, factorize, invert, multiply, solve, triangle } from "../linear/symmetric.ts";
import { type GiveWay, mapGivingWay } from "./give-way.ts";

/** In rows' worth of evidence. */
const PENALTY = { first: 10, least: 1, most: 1e5 };
/** Past this many numbers in all, only the diagonal of each covariance is kept. */
const MAX_COVARIANCES = 250_000;
/** Multiplications that refining the penalties may take. */
const REFINING_BUDGET = 2.5e9;
const MAX_REFINEMENTS = 4;

export class Sums {
  rows = 0;
  /** The sum of x xᵀ. */
  readonly gram: Float64Array;
  /** The sum of x times the reward. */
  readonly moment: Float64Array;
  squares = 0;

  constructor(dimension: number) {
    this.gram = new Float64Array(triangle(dimension));
    this.moment = new Float64Array(dimension);
  }

  add(x: SparseVector, reward: number): void {
    const { indices, values, length } = x;
    this.rows++;
    this.squares += reward * reward;
    for (let i = 0; i < length; i++) (this.moment[indices[i] as number] as number) += reward * (values[i] as number);
    addOuterProduct(this.gram, x);
  }
}

/** One action's rewards, less what the average action predicts. */
interface Residual {
  readonly gram: Float64Array;
  readonly diagonal: Float64Array;
  readonly moment: Float64Array;
  readonly squares: number;
}

interface Solution {
  /** Of each action's weights from the average. */
  readonly differences: readonly Float64Array[];
  /** The variance of a reward about its prediction. */
  readonly noise: number;
}

/** `offset` was taken off every reward that went into the sums, and is put back here. */
export async function fit(
  sums: Map<string, Sums>,
  size: number,
  offset: number,
  giveWay: GiveWay,
): Promise<Pick<LinearModel, "actions" | "unseen">> {
  const all = [...sums.values()];
  const rows = all.reduce((total, action) => total + action.rows, 0);
  const average = pooledWeights(all, size);
  const residuals = await mapGivingWay(all, giveWay, (action) => residualOf(action, average));
  (average[0] as number) += offset;

  let penalties: Float64Array = new Float64Array(size).fill(PENALTY.first);
  const affordable = Math.floor(REFINING_BUDGET / ((all.length * size ** 3) / 6));
  for (let round = Math.min(Math.max(affordable, 1), MAX_REFINEMENTS); round > 0; round--) {
    penalties = refine(residuals, penalties, await solveAll(residuals, penalties, rows, giveWay));
  }

  const { differences, noise } = await solveAll(residuals, penalties, rows, giveWay);
  // A short log cannot show that actions have the same base rate, so the doubt about that is kept.
  const doubt = penalties.with(0, Math.min(penalties[0] as number, PENALTY.first));
  const whole = all.length * triangle(size) <= MAX_COVARIANCES;
  const estimate = (weights: Float64Array, spread: Float64Array): Estimate => ({
    weights: Array.from(weights, rounded),
    covariance: Array.from(spread, (value) => rounded(noise * value)),
  });
  const actions = await mapGivingWay(sums, giveWay, ([action, { rows }], a) => {
    const { gram, diagonal } = residuals[a] as Residual;
    const weights = (differences[a] as Float64Array).map((difference, j) => difference + (average[j] as number));
    const spread = whole
      ? invert(factorize(gram, doubt), size)
      : diagonal.map((seen, j) => 1 / (seen + (doubt[j] as number)));
    return { action, rows, ...estimate(weights, spread) };
  });
  return {
    actions,
    unseen: estimate(
      average,
      doubt.map((penalty) => 1 / penalty),
    ),
  };
}

function pooledWeights(all: readonly Sums[], size: number): Float64Array {
  const pooled = new Sums(size);
  for (const { gram, moment } of all) {
    for (let i = 0; i < gram.length; i++) (pooled.gram[i] as number) += gram[i] as number;
    for (let i = 0; i < size; i++) (pooled.moment[i] as number) += moment[i] as number;
  }
  return solve(factorize(pooled.gram, new Float64Array(size).fill(PENALTY.least)), pooled.moment);
}

function residualOf({ gram, moment, squares }: Sums, average: Float64Array): Residual {
  const size = average.length;
  const explained = multiply(gram, average);
  return {
    gram,
    diagonal: diagonalOf(gram, size),
    moment: moment.map((value, j) => value - (explained[j] as number)),
    squares: squares - 2 * dot(average, 0, moment, 0, size) + dot(average, 0, explained, 0, size),
  };
}

async function solveAll(
  residuals: readonly Residual[],
  penalties: Float64Array,
  rows: number,
  giveWay: GiveWay,
): Promise<Solution> {
  let unexplained = 0;
  const differences = await mapGivingWay(residuals, giveWay, ({ gram, moment, squares }) => {
    const difference = solve(factorize(gram, penalties), moment);
    unexplained += squares - dot(difference, 0, moment, 0, moment.length);
    return difference;
  });
  return { differences, noise: Math.max(0, unexplained / rows) };
}

/** One step of MacKay's evidence update, with each feature's degrees of freedom read off the diagonal. */
function refine(
  residuals: readonly Residual[],
  penalties: Float64Array,
  { differences, noise }: Solution,
): Float64Array {
  return penalties.map((penalty, j) => {
    let freedom = 0;
    let squares = 0;
    for (const [a, { diagonal }] of residuals.entries()) {
      freedom += (diagonal[j] as number) / ((diagonal[j] as number) + penalty);
      squares += (differences[a]?.[j] as number) ** 2;
    }
    return squares > 0 ? Math.min(Math.max((noise * freedom) / squares, PENALTY.least), PENALTY.most) : penalty;
  });
}

/** Nine digits halve a policy file. Adding 0 turns -0, which JSON cannot hold, into 0. */
function rounded(value: number): number {
  return Number(value.toPrecision(9)) + 0;
}
