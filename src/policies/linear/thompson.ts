import { certain, greatest, normalized } from "../distribution.ts";

/** In deviations. Less than one draw in a million lies further out. */
const REACH = 5;
/** An interval is halved while it holds more than this share of the maximum's distribution. */
const MAX_MASS = 1 / 32;
const MAX_HALVINGS = 40;

interface Point {
  readonly at: number;
  /** For each contender, the log of the chance that its draw is below `at`. */
  readonly logs: number[];
  /** The chance that all are. */
  readonly below: number;
}

/**
 * The chance that each of some independent normal draws is the greatest, to about 0.01. Thompson
 * sampling would make those draws, and could then only estimate its propensity. Drawing the action
 * from these odds is the same policy, with a propensity that is exact whatever their error.
 */
export function chancesOfBeingBest(means: readonly number[], deviations: readonly number[]): number[] {
  const edges = (side: number): number[] => means.map((mean, i) => mean + side * REACH * (deviations[i] as number));
  const tops = edges(1);
  const low = greatest(edges(-1));
  const contenders = [...tops.keys()].filter((i) => (tops[i] as number) >= low);
  if (contenders.length === 1) return certain(contenders[0] as number, means.length);

  function pointAt(at: number): Point {
    const logs = contenders.map((i) => logNormalCdf((at - (means[i] as number)) / (deviations[i] as number)));
    return { at, logs, below: Math.exp(logs.reduce((sum, log) => sum + log)) };
  }

  const chances = means.map(() => 0);
  function share(from: Point, to: Point, halvings: number): void {
    const mass = to.below - from.below;
    if (mass > MAX_MASS && halvings < MAX_HALVINGS) {
      const middle = pointAt((from.at + to.at) / 2);
      share(from, middle, halvings + 1);
      share(middle, to, halvings + 1);
    } else if (mass > 0) {
      // Given that the maximum lies here, it is each contender's in proportion to the rise of its log.
      const rises = normalized(to.logs.map((log, c) => Math.max(0, log - (from.logs[c] as number))));
      for (const [c, i] of contenders.entries()) (chances[i] as number) += mass * (rises[c] as number);
    }
  }
  share(pointAt(low), pointAt(greatest(tops)), 0);
  // Deviations too small to move a mean leave only contenders that tie.
  if (greatest(chances) === 0) for (const i of contenders) chances[i] = 1;
  return normalized(chances);
}

/** By the approximation of Zelen and Severo, whose error is under 1e-7. */
function logNormalCdf(z: number): number {
  const t = 1 / (1 + 0.2316419 * Math.abs(z));
  const series = t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
  const tail = (series * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
  return z < 0 ? Math.log(Math.max(tail, Number.MIN_VALUE)) : Math.log1p(-tail);
}
