import type { Context } from "../../index.ts";
import { type CellReader, cellReader } from "./cell-reader.ts";
import { contextCell, jsonIn } from "./cells.ts";
import type { Column } from "./columns.ts";
import type { Notation } from "./numbers.ts";
import { foldName, type Row, type RowFile } from "./rows.ts";

/** A row's context has a field for each column with a value. An object in the column `context` gives its fields. */
export function contextReader(
  file: RowFile,
  columns: readonly Column[],
  notation: Notation,
): CellReader<Context | undefined> {
  const nested = columns.find((column: Column) => foldName(column.name) === "context");
  const value = (cell: unknown): unknown =>
    file.delimiter ? contextCell(cell as string, notation) : (cell ?? undefined);
  const readNested = cellReader(nested, (cell: unknown) => objectIn(cell) ?? fieldOf(nested, value(cell)));
  // Assigning `__proto__` would set the context's prototype, and no policy could read it as a field.
  const flat = columns.filter((column: Column) => column !== nested && column.name !== "__proto__");
  if (flat.length === 0) return readNested;
  const names = flat.map((column: Column) => column.name);
  const readers = flat.map((column: Column) => cellReader(column, value));

  return (row: Row): Context => {
    const context: Record<string, unknown> = nested ? { ...readNested(row) } : {};
    for (let i = 0; i < names.length; i++) {
      const field = (readers[i] as CellReader<unknown>)(row);
      if (field !== undefined) context[names[i] as string] = field;
    }
    return context as Context;
  };
}

function objectIn(cell: unknown): Context | undefined {
  const value = typeof cell === "string" && cell.startsWith("{") ? jsonIn(cell) : cell;
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Context) : undefined;
}

function fieldOf(column: Column | undefined, value: unknown): Context | undefined {
  return column && value !== undefined ? ({ [column.name]: value } as Context) : undefined;
}
