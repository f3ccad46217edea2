/** What the readers of CSV, JSON Lines and Parquet have in common: rows of cells under named columns. */

import { InvalidInputError } from "../../learning/index.ts";

export const LOG_LIMITS = Object.freeze({
  /** Characters in one row of a text file. */
  rowLength: 32 * 1024 * 1024,
  columns: 10_000,
  /** Distinct actions, where the file does not list each row's own. */
  actions: 10_000,
});

export type Row = readonly unknown[];

export interface RowPage {
  /** None ever changes its place. */
  readonly columns: readonly string[];
  /** An empty row is undefined, so that the rest keep their numbers. */
  readonly rows: readonly (Row | undefined)[];
  /** The number of `rows[0]`, as an editor or a spreadsheet shows it. */
  readonly firstRow: number;
  /** How much of the file has been read, from 0 to 1. */
  readonly progress: number;
}

/** What will be read of each row, by the columns' places. A file that stores columns apart can save work by it. */
export interface Needs {
  /** Other cells may be left out. */
  readonly columns: ReadonlySet<number>;
  /** This cell may be a `Date`, where the rest are JSON. */
  readonly time?: number;
}

export interface RowFile {
  readonly path: string;
  /** What this kind of file calls a row. */
  readonly noun: "row" | "line";
  /** Set where every cell is text, whatever it stands for. */
  readonly delimiter?: string;
  /** Set where a later row may bring a new column. */
  readonly gainsColumns?: true;
  /** Reads from the start, as often as it is called. */
  pages(needs?: Needs): AsyncIterable<RowPage>;
}

export function rowError(file: Pick<RowFile, "path" | "noun">, row: number, problem: string): InvalidInputError {
  return new InvalidInputError(`${file.path}, ${file.noun} ${row}: ${problem}`);
}

/** A column's name without the letter case, spaces and punctuation in which headers differ. */
export function foldName(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]+/g, "");
}
