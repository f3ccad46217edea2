import type { Contrast } from "./contrast.ts";
import { UnitCells, UnitMeans } from "./units.ts";
import { CHECK_ALPHA, exceedsZero } from "./wealth.ts";

/** Tests that a policy's importance weights average 1, as they must if the logged propensities are right. */
export class WeightCheck {
  #bound = 1;
  readonly #surplus = new UnitMeans();
  readonly #units = new UnitCells(2);

  add(unit: number, againstLogger: Contrast, weight: number, propensity: number): void {
    const at = this.#units.locate(unit);
    const { cells } = this.#units;
    const count = (cells[at] as number) + 1;
    cells[at] = count;
    const { exact, up, excess, reachUp } = againstLogger;
    this.#surplus.add(cells, at + 1, count, exact ? up + excess : weight - 1);
    this.#bound = Math.max(this.#bound, exact ? reachUp : 1 / propensity);
  }

  passes(): boolean {
    const { sum, squares } = this.#surplus;
    return !exceedsZero(sum, squares, 1, CHECK_ALPHA) && !exceedsZero(-sum, squares, this.#bound, CHECK_ALPHA);
  }
}
