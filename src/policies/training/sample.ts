import { type Context, seededRandom } from "../../learning/index.ts";
import { fieldReader, type Leaf } from "../linear/fields.ts";

/** A context's size is its values, with one more for every `CHARACTERS` of their text. */
const MOST = { rows: 20_000, size: 800_000 };
const CHARACTERS = 16;

/** One field's values in a sample, and the row of each. A list gives one row several. */
export interface Column {
  readonly rows: number[];
  readonly values: Leaf[];
}

interface Kept<Row> {
  readonly row: Row;
  readonly lot: number;
  readonly size: number;
  /** Paths and their values in turn. */
  readonly fields: readonly Leaf[];
}

/** An even sample of a stream's rows and their contexts, in bounded memory. */
export class Sample<Row> {
  #kept: Kept<Row>[] = [];
  #size = 0;
  #rate = 1;
  #lot = 0;
  readonly #fields: Leaf[] = [];
  readonly #random = seededRandom(0);
  readonly #read = fieldReader(
    (path) => path,
    (path, value) => {
      if (typeof value === "number" && !Number.isFinite(value)) return;
      this.#fields.push(path, typeof value === "string" ? copyOf(value) : value);
      this.#size += typeof value === "string" ? 1 + Math.floor(value.length / CHARACTERS) : 1;
    },
  );

  /** Draws the next row's lot, and says whether to `keep` it. */
  draws(): boolean {
    this.#lot = this.#random();
    return this.#lot < this.#rate;
  }

  keep(row: Row, context: Context | undefined): void {
    const before = this.#size;
    this.#read(context);
    this.#kept.push({ row, lot: this.#lot, size: this.#size - before, fields: this.#fields.splice(0) });
    if (this.#kept.length <= MOST.rows && this.#size <= MOST.size) return;
    this.#rate /= 2;
    this.#kept = this.#kept.filter(({ lot }) => lot < this.#rate);
    this.#size = this.#kept.reduce((sum, { size }) => sum + size, 0);
  }

  /** The rows that `wanted` accepts, and their contexts by path. */
  table(wanted: (row: Row) => boolean): Table<Row> {
    const kept = this.#kept.filter(({ row }) => wanted(row));
    const columns = new Map<string, Column>();
    for (const [row, { fields }] of kept.entries()) {
      for (let i = 0; i < fields.length; i += 2) {
        const path = fields[i] as string;
        const column = columns.get(path) ?? (columns.set(path, { rows: [], values: [] }).get(path) as Column);
        column.rows.push(row);
        column.values.push(fields[i + 1] as Leaf);
      }
    }
    return { rows: kept.map(({ row }) => row), columns };
  }
}

export interface Table<Row> {
  readonly rows: readonly Row[];
  readonly columns: ReadonlyMap<string, Column>;
}

/** V8 makes a long cut of a string as a view, which would keep a whole chunk of a parser's file in memory. */
export function copyOf(text: string): string {
  return text.length < 13 ? text : ` ${text}`.slice(1);
}
