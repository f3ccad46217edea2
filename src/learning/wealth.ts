/**
 * A mixture of bets against "these terms have mean zero", at stakes 1/2, 1/4 and so on. For terms of
 * at least `-bound`, Fan's inequality keeps its expectation at 1 or less, and by Ville's it then ever
 * reaches `1 / alpha` with probability at most `alpha`.
 */

const STAKES = Array.from({ length: 20 }, (_, k) => 2 ** -(k + 1));
const LOG_SHARES = STAKES.map((stake) => Math.log(Math.min(1, 128 * stake) / 8));

/** The level of the weight check and of the missing-reward check. */
export const CHECK_ALPHA = 0.01;

/** The log of each bet's wealth at a sum of zero. A stake that one term could wipe out is not placed. */
function logStarts(squares: number, bound: number): number[] {
  return STAKES.map((stake, k) => {
    const risk = stake * bound;
    return risk < 1 ? (LOG_SHARES[k] as number) + ((Math.log1p(-risk) + risk) * squares) / bound ** 2 : -Infinity;
  });
}

export function wealth(sum: number, squares: number, bound: number): number {
  return logStarts(squares, bound).reduce(
    (total, start, k) => total + Math.exp(start + (STAKES[k] as number) * sum),
    0,
  );
}

/** Whether the terms' mean is shown to be above zero. */
export function exceedsZero(sum: number, squares: number, bound: number, alpha: number): boolean {
  return sum > 0 && wealth(sum, squares, bound) >= 1 / alpha;
}

/** The sum at which wealth reaches `1 / alpha`. */
export function radius(squares: number, bound: number, alpha: number): number {
  const starts = logStarts(squares, bound);
  const target = -Math.log(alpha);
  // Log wealth is convex, so from where one bet alone suffices Newton's method descends and never passes the root.
  let sum = starts.reduce((least, start, k) => Math.min(least, (target - start) / (STAKES[k] as number)), Infinity);
  for (let step = Infinity; step > 1e-9 * sum; sum -= step) {
    let total = 0;
    let slope = 0;
    for (let k = 0; k < STAKES.length; k++) {
      const stake = STAKES[k] as number;
      const part = Math.exp((starts[k] as number) + stake * sum - target);
      total += part;
      slope += stake * part;
    }
    step = (Math.log(total) * total) / slope;
  }
  return sum;
}
