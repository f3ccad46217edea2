import type { Contrast } from "./contrast.ts";
import type { Interval } from "./report.ts";
import { UnitCells, UnitMeans } from "./units.ts";
import { exceedsZero, radius } from "./wealth.ts";

const COUNT = 0;
const CENTRE = 1;
const GAIN = 2;
const LOSS = 4;
const WIDTH = 6;

/** Evidence that a difference is above zero, from terms whose mean is at most that difference. */
class Side {
  /** No term so far could have been below `-bound`. Scaling each row by its own bound would reweight contexts. */
  bound = 1;
  readonly #terms = new UnitMeans();
  /** What the terms would sum to if every reward were average: gain that the weights alone produce. */
  readonly #luck = new UnitMeans();

  add(cells: Float64Array, at: number, count: number, term: number, luck: number): void {
    this.#terms.add(cells, at, count, term);
    this.#luck.add(cells, at + 1, count, luck);
  }

  lowerSum(alpha: number): number {
    return this.#sum() - radius(this.#terms.squares, this.bound, alpha);
  }

  exceedsZero(alpha: number): boolean {
    return exceedsZero(this.#sum(), this.#terms.squares, this.bound, alpha);
  }

  #sum(): number {
    return this.#terms.sum - Math.max(0, this.#luck.sum);
  }
}

/** A confidence sequence for the mean, over units, of a candidate's lift in a value from 0 to 1. */
export class LiftSequence {
  units = 0;
  #firstValues = 0.5;
  readonly #gain = new Side();
  readonly #loss = new Side();
  readonly #units = new UnitCells(WIDTH);

  add(unit: number, contrast: Contrast, value: number): void {
    const at = this.#units.locate(unit);
    const { cells } = this.#units;
    const count = (cells[at + COUNT] as number) + 1;
    cells[at + COUNT] = count;
    if (count === 1) {
      // The centre must owe nothing to this unit, so it is fixed before the unit's first value is taken in.
      cells[at + CENTRE] = this.#firstValues / ++this.units;
      this.#firstValues += value;
    }
    const b = cells[at + CENTRE] as number;
    const { up, down } = contrast;
    const gain = this.#gain;
    const loss = this.#loss;
    if (contrast.exact) {
      const { excess, deficit, reachUp, reachDown } = contrast;
      const z = (up - down) * (value - b);
      gain.add(cells, at + GAIN, count, z - excess * b - deficit * (1 - b), 0);
      loss.add(cells, at + LOSS, count, -z - excess * (1 - b) - deficit * b, 0);
      gain.bound = Math.max(gain.bound, reachUp * b + deficit * (1 - b), reachDown * (1 - b) + excess * b);
      loss.bound = Math.max(loss.bound, reachUp * (1 - b) + deficit * b, reachDown * b + excess * (1 - b));
    } else {
      const slope = up - down;
      const gainAtZero = down - contrast.distance;
      const lossAtZero = up - contrast.distance;
      gain.add(cells, at + GAIN, count, gainAtZero + slope * value, gainAtZero + slope * b);
      loss.add(cells, at + LOSS, count, lossAtZero - slope * value, lossAtZero - slope * b);
    }
  }

  /** Each end is wrong with probability at most `alpha`. `span` scales it back to reward units. */
  interval(alpha: number, span: number): Interval {
    const scaled = (sum: number): number => Math.min(1, Math.max(-1, sum / this.units)) * span;
    return { lower: scaled(this.#gain.lowerSum(alpha)), upper: scaled(-this.#loss.lowerSum(alpha)) };
  }

  excludesZero(alpha: number): boolean {
    return this.#gain.exceedsZero(alpha) || this.#loss.exceedsZero(alpha);
  }
}
