import type { Distribution } from "./distribution.ts";
import type { Row } from "./row.ts";

/**
 * How a candidate differs from its reference on the current row, in the terms that the confidence
 * sequence needs. With `r` and `b` a reward and its running mean, both scaled to [0, 1]:
 *
 * - Where the logger's distribution is known, `(up - down) (r - b)` estimates the lift on the mass that
 *   the log speaks for. `excess` and `deficit` are the rest, and count as the worst case.
 * - Where it is not, `up r + down (1 - r) - distance` has at most the lift as its mean, whatever the
 *   logger never did.
 */
export class Contrast {
  exact = false;
  /** The weight of the mass that the candidate adds to the logged action. */
  up = 0;
  /** The weight of the mass that it takes from the logged action. */
  down = 0;
  /** Mass that the candidate adds where the log cannot speak for it. */
  excess = 0;
  /** Mass that it takes from there. */
  deficit = 0;
  /** The most that `up + excess` could have been on this row. */
  reachUp = 1;
  /** The most that `down + deficit` could have been. */
  reachDown = 0;
  /** The total variation distance between the candidate and a baseline. */
  distance = 0;
  readonly #clip: number;
  /** Revisions only rise, so their sum names one state of all the distributions. */
  #revision = -1;

  constructor(clip: number) {
    this.#clip = clip;
  }

  againstLogger(row: Row<unknown>, candidate: Distribution): void {
    const clip = this.#clip;
    const { logger } = row;
    this.up = Math.min((candidate.values[row.index] as number) / row.propensity, clip) - 1;
    this.exact = logger !== undefined;
    if (logger === undefined || this.#isCurrent(candidate.revision + logger.revision)) return;
    let excess = 0;
    let reach = 0;
    for (let j = 0; j < candidate.size; j++) {
      const wanted = candidate.values[j] as number;
      const logged = logger.values[j] as number;
      const covered = logged > 0 ? Math.min(wanted, clip * logged) : 0;
      excess += wanted - covered;
      if (covered > reach * logged) reach = covered / logged;
    }
    this.excess = excess;
    this.reachUp = reach;
  }

  /** It is the difference that is weighted and clipped, so what both policies do costs no evidence. */
  againstBaseline(row: Row<unknown>, candidate: Distribution, baseline: Distribution): void {
    const clip = this.#clip;
    const { logger, index } = row;
    const weight = ((candidate.values[index] as number) - (baseline.values[index] as number)) / row.propensity;
    this.up = Math.min(Math.max(weight, 0), clip);
    this.down = Math.min(Math.max(-weight, 0), clip);
    const sameKind = this.exact === (logger !== undefined);
    this.exact = logger !== undefined;
    if (this.#isCurrent(candidate.revision + baseline.revision + (logger?.revision ?? 0)) && sameKind) return;
    this.distance = this.excess = this.deficit = this.reachUp = this.reachDown = 0;
    for (let j = 0; j < candidate.size; j++) {
      const shift = (candidate.values[j] as number) - (baseline.values[j] as number);
      const logged = logger?.values[j] ?? 0;
      const covered = logged > 0 ? Math.min(Math.abs(shift), clip * logged) : 0;
      const reach = logged > 0 ? covered / logged : 0;
      if (shift > 0) {
        this.distance += shift;
        this.excess += shift - covered;
        this.reachUp = Math.max(this.reachUp, reach);
      } else {
        this.deficit -= shift + covered;
        this.reachDown = Math.max(this.reachDown, reach);
      }
    }
    this.reachUp += this.excess;
    this.reachDown += this.deficit;
  }

  #isCurrent(revision: number): boolean {
    const current = revision === this.#revision;
    this.#revision = revision;
    return current;
  }
}
