import { InvalidInputError, show } from "../../learning/index.ts";
import { nameIn } from "./cells.ts";
import type { Column } from "./columns.ts";
import type { LogFlags } from "./log-flags.ts";
import type { Row } from "./rows.ts";

const MAX_LISTED = 20;

/** Applies `--decision` to a file's column `decision`, and remembers the names that it met. */
export class DecisionNames {
  readonly #column: Column | undefined;
  readonly #chosen: readonly string[] | undefined;
  readonly #met = new Set<string>();

  constructor(column: Column | undefined, flags: LogFlags) {
    this.#column = column;
    this.#chosen = flags.decision;
  }

  accepts(row: Row): boolean {
    if (!this.#column) return true;
    const name = nameIn(row[this.#column.place]) ?? "";
    const chosen = this.#chosen?.includes(name);
    if (chosen || this.#met.size < MAX_LISTED) this.#met.add(name);
    return chosen ?? true;
  }

  /** After the last row. Unless the reader `mixes` them, two decisions would be judged as one choice. */
  check(path: string, mixes: boolean = false): void {
    const found = [...this.#met].sort().map(show).join(", ") + (this.#met.size >= MAX_LISTED ? " and maybe more" : "");
    const absent = this.#chosen?.find((name: string) => !this.#met.has(name));
    if (absent !== undefined) {
      throw new InvalidInputError(
        `No row of ${path} has the decision ${show(absent)}. It has ${found}. Check --decision.`,
      );
    }
    if (this.#chosen || mixes || this.#met.size <= 1) return;
    throw new InvalidInputError(
      `${path} has several decisions: ${found}. Choose with --decision. If the column ${show(this.#column?.name)} means something else, name the context with --context.`,
    );
  }
}
