import type { Distribution } from "./distribution.ts";
import type { Row } from "./row.ts";
import { CHECK_ALPHA, exceedsZero } from "./wealth.ts";

interface Sums {
  sum: number;
  squares: number;
}

/**
 * For each action, sums `(taken - probability) * factor` over rows. Where the logged probabilities are
 * right and `factor` does not depend on the choice, each sum only wanders about zero.
 */
class Residuals {
  /** By slot. */
  readonly #sums: Sums[] = [];
  /** Rows that share a distribution are charged together, so a steady logger costs the same for any number of actions. */
  #run = { slots: [] as readonly number[], values: new Float64Array(0), revision: -1, sum: 0, squares: 0 };

  add(row: Row<unknown>, logger: Distribution, factor: number): void {
    const { slots } = row.table;
    if (logger.revision !== this.#run.revision || slots !== this.#run.slots) {
      this.#settle();
      const values = this.#run.values.length >= logger.size ? this.#run.values : new Float64Array(logger.size);
      for (let j = 0; j < logger.size; j++) values[j] = logger.values[j] as number;
      this.#run = { slots, values, revision: logger.revision, sum: 0, squares: 0 };
    }
    this.#run.sum += factor;
    this.#run.squares += factor * factor;
    this.#charge(row.slot, factor, factor * factor * (1 - 2 * row.propensity));
  }

  /** The slots, among the first `count`, whose sums have strayed up (`1`) or down (`-1`). */
  strays(sign: 1 | -1, count: number): number[] {
    this.#settle();
    return straying(this.#sums, sign, count);
  }

  #settle(): void {
    const { slots, values, sum, squares } = this.#run;
    for (let j = 0; j < slots.length; j++) {
      const probability = values[j] as number;
      this.#charge(slots[j] as number, -probability * sum, probability * probability * squares);
    }
    this.#run.sum = this.#run.squares = 0;
  }

  #charge(slot: number, sum: number, squares: number): void {
    const sums = sumsAt(this.#sums, slot);
    sums.sum += sum;
    sums.squares += squares;
  }
}

/** Checks a log against itself, action by action, with no candidate. Give it only independent rows. */
export class ActionAudit {
  readonly #choices = new Residuals();
  readonly #silences = new Residuals();
  /** By slot, for rows that state only a propensity: the sums of `1 / propensity` and of its square. */
  readonly #inverses: Sums[] = [];
  #inverseRows = 0;
  #rows = 0;
  #silent = 0;

  add(row: Row<unknown>): void {
    const silent = row.step.reward === undefined ? 1 : 0;
    if (row.logger) {
      this.#choices.add(row, row.logger, 1);
      this.#silences.add(row, row.logger, silent - this.#silent / Math.max(1, this.#rows));
    } else {
      const sums = sumsAt(this.#inverses, row.slot);
      sums.sum += 1 / row.propensity;
      sums.squares += 1 / row.propensity ** 2;
      this.#inverseRows++;
    }
    this.#rows++;
    this.#silent += silent;
  }

  /** Slots that were taken more often, and less often, than the log claims. */
  mislogged(count: number): { more: number[]; fewer: number[] } {
    // An action's weights sum to at most the number of rows. Less shows nothing, as it may not always have had a chance.
    const rows = this.#inverseRows;
    const surpluses = this.#inverses.map(({ sum, squares }) => ({
      sum: sum - rows,
      squares: squares - 2 * sum + rows,
    }));
    const more = new Set([...this.#choices.strays(1, count), ...straying(surpluses, 1, count)]);
    return { more: [...more], fewer: this.#choices.strays(-1, count) };
  }

  /** Slots whose rewards go missing more often, and less often, than those of other actions. */
  silent(count: number): { more: number[]; fewer: number[] } {
    return { more: this.#silences.strays(1, count), fewer: this.#silences.strays(-1, count) };
  }
}

function sumsAt(all: Sums[], slot: number): Sums {
  while (slot >= all.length) all.push({ sum: 0, squares: 0 });
  return all[slot] as Sums;
}

function straying(all: readonly Sums[], sign: number, count: number): number[] {
  const alpha = CHECK_ALPHA / (2 * count);
  return all
    .slice(0, count)
    .flatMap(({ sum, squares }, slot) => (exceedsZero(sign * sum, squares, 1, alpha) ? [slot] : []));
}
