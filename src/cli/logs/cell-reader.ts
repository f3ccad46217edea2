import { InvalidInputError, show } from "../../learning/index.ts";
import type { Column, Layout } from "./columns.ts";
import type { LogFlags } from "./log-flags.ts";
import { decimalMarkIn, type Notation } from "./numbers.ts";
import type { Row, RowFile } from "./rows.ts";
import type { Survey } from "./survey.ts";

export type CellReader<Value> = (row: Row) => Value;

/** Reads one column, and names it in a refusal. Logs repeat themselves, so the last reading is kept. */
export function cellReader<Value>(
  column: Column | undefined,
  read: (cell: unknown) => Value | undefined,
): CellReader<Value | undefined> {
  if (!column) return (): undefined => undefined;
  const { name, place } = column;
  let lastCell: unknown = Symbol("none yet");
  let lastValue: Value | undefined;
  return (row: Row): Value | undefined => {
    const cell = row[place];
    if (cell === lastCell) return lastValue;
    try {
      lastValue = read(cell);
    } catch (error) {
      throw error instanceof InvalidInputError
        ? new InvalidInputError(`in column ${show(name)}, ${error.message}`)
        : error;
    }
    lastCell = cell;
    return lastValue;
  };
}

/** Rewards and propensities are surely numbers, so their decimal mark counts before that of other columns. */
export function notationOf(file: RowFile, { sample }: Survey, layout: Layout, flags: LogFlags): Notation {
  if (flags.decimal || !file.delimiter)
    return { decimal: flags.decimal ?? "point", stated: flags.decimal !== undefined };
  const placesOf = (columns: readonly (Column | undefined)[]): number[] =>
    columns.flatMap((column) => column?.place ?? []);
  const decimal =
    decimalMarkIn(sample, placesOf([layout.reward, layout.propensity])) ??
    (file.delimiter === "," ? "point" : decimalMarkIn(sample, placesOf(layout.context))) ??
    (file.delimiter === ";" ? "comma" : "point");
  return { decimal, stated: false };
}
