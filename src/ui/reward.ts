import { InvalidInputError } from "../runtime/errors.ts";
import { checkNumber, show } from "../runtime/limits.ts";
import type { Pool, VoteSummary } from "./vote-fold.ts";
import type { RewardWeights } from "./vote-log.ts";

/** A pure function of a frozen summary, from 0 to 1. A close records its `weights`, if it has them. */
export interface Reward {
  (summary: VoteSummary): number;
  readonly weights?: RewardWeights;
}

const DEFAULT_WEIGHTS: RewardWeights = { engagement: 1, rating: 2, outcome: 3 };

/**
 * Scores each viewer by the weighted mean of their engagement, rating and outcome rate, leaving out a
 * rating that they did not give, and takes the mean over viewers. Pooling each term first would hand
 * the whole rating weight to a lone rater among thousands.
 *
 * @example defaultReward({ outcome: 5 })
 */
export function defaultReward(changes: Partial<RewardWeights> = {}): Required<Reward> & Reward {
  const weights = Object.freeze({ ...DEFAULT_WEIGHTS, ...changes });
  for (const [term, weight] of Object.entries(weights)) {
    if (!Object.hasOwn(DEFAULT_WEIGHTS, term)) {
      throw new InvalidInputError(`There is no weight ${show(term)}. Use engagement, rating and outcome.`);
    }
    checkNumber(`The ${term} weight`, weight);
  }
  if (weights.engagement + weights.rating + weights.outcome === 0) {
    throw new InvalidInputError("Every weight is 0. Give at least one a weight above 0.");
  }
  const reward = ({ viewers, raters, nonRaters, rating = 0, outcomes }: VoteSummary): number => {
    if (viewers === 0) return 0;
    // With no outcome registered there is nothing to fail.
    const outcomeWeight = Object.keys(outcomes).length > 0 ? weights.outcome : 0;
    const total = (pool: Pool, ratingWeight: number): number => {
      const whole = weights.engagement + ratingWeight + outcomeWeight;
      const earned = weights.engagement * pool.engagement + ratingWeight * rating + outcomeWeight * pool.outcomeRate;
      return whole === 0 ? 0 : (pool.viewers * earned) / whole;
    };
    return Math.min(1, (total(raters, weights.rating) + total(nonRaters, 0)) / viewers);
  };
  return Object.assign(reward, { weights });
}
