import { LimitExceededError } from "../runtime/errors.ts";
import { grown } from "./grown.ts";

const MAX_UNITS = 10_000_000;

/** Numbers units: a named one from 1 up, and a trajectory without one, which cannot return, from -1 down. */
export class UnitNumbers {
  readonly #named = new Map<string, number>();
  #unnamed = 0;

  of(unit: string | undefined): number {
    if (unit === undefined) return --this.#unnamed;
    const known = this.#named.get(unit);
    if (known !== undefined) return known;
    if (this.#named.size === MAX_UNITS) {
      throw new LimitExceededError(`This log has over ${MAX_UNITS} units. Evaluate a sample of its units.`);
    }
    this.#named.set(unit, this.#named.size + 1);
    return this.#named.size;
  }
}

/** A few numbers for each unit, zero at first. Unnamed units take turns in one place, so they cost no memory. */
export class UnitCells {
  cells: Float64Array;
  readonly #width: number;
  #unnamed = 0;

  constructor(width: number) {
    this.#width = width;
    this.cells = new Float64Array(width);
  }

  /** Where the unit's numbers begin in `cells`. */
  locate(unit: number): number {
    const width = this.#width;
    if (unit < 0) {
      if (unit !== this.#unnamed) for (let i = 0; i < width; i++) this.cells[i] = 0;
      this.#unnamed = unit;
      return 0;
    }
    if (unit * width >= this.cells.length) this.cells = grown(this.cells, 2 * unit * width, 0);
    return unit * width;
  }
}

/** The sum, and the sum of squares, of each unit's mean of one quantity. It is current after every row. */
export class UnitMeans {
  sum = 0;
  squares = 0;

  /** Takes `value` as the `count`th of the unit whose mean is kept in `cells[at]`. */
  add(cells: Float64Array, at: number, count: number, value: number): void {
    const before = cells[at] as number;
    const after = count === 1 ? value : before + (value - before) / count;
    cells[at] = after;
    this.sum += after - before;
    this.squares += after * after - before * before;
  }
}
