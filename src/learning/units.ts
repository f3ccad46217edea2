/** Units' cells come in blocks of this many, so that growing copies nothing. */
const BLOCK = 1024;

/** A few numbers for each unit, zero at first. Unnamed units take turns in one place, so they cost no memory. */
export class UnitCells {
  /** Those that hold the unit last located. */
  cells: Float64Array;
  readonly #width: number;
  readonly #blocks: (Float64Array | undefined)[] = [];
  readonly #unnamedCells: Float64Array;
  #unnamed = 0;

  constructor(width: number) {
    this.#width = width;
    this.cells = this.#unnamedCells = new Float64Array(width);
  }

  /** Where the unit's numbers begin in `cells`. */
  locate(unit: number): number {
    const width = this.#width;
    if (unit < 0) {
      this.cells = this.#unnamedCells;
      if (unit !== this.#unnamed) for (let i = 0; i < width; i++) this.cells[i] = 0;
      this.#unnamed = unit;
      return 0;
    }
    const block = Math.floor(unit / BLOCK);
    this.#blocks[block] ??= new Float64Array(BLOCK * width);
    this.cells = this.#blocks[block];
    return (unit % BLOCK) * width;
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
