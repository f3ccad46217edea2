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
  const aliases = aliasesOf(names);
  const fill = filler(flat, value);

  return (row: Row): Context => {
    const context = nested ? { ...readNested(row) } : {};
    try {
      fill(context, row);
    } catch (error) {
      // Read again one by one, so that the refusal names its column.
      for (const column of flat) cellReader(column, value)(row);
      throw error;
    }
    return aliases ? Object.setPrototypeOf(context, aliases) : context;
  };
}

/**
 * Compiled for the file, since V8 stores a field that the code names several times faster than one that a
 * variable names, and keeps a wide context out of its slow dictionary form. Names go in as JSON strings.
 */
function filler(columns: readonly Column[], value: (cell: unknown) => unknown): (context: object, row: Row) => void {
  const stores = columns.map(
    ({ name, place }: Column) =>
      `if ((field = value(row[${place}])) !== undefined) context[${JSON.stringify(name)}] = field;`,
  );
  return new Function("value", `return (context, row) => { let field; ${stores.join("\n")} };`)(value);
}

/**
 * A policy that reads `context.userAge` must not see nothing because a spreadsheet wrote "User Age".
 * The usual spellings in code are inherited, so a context's own keys stay as the file has them.
 */
function aliasesOf(names: readonly string[]): object | undefined {
  const aliases = new Map<string, string>();
  for (const name of names.filter((name: string) => /^[A-Z]| /.test(name))) {
    const words = name.toLowerCase().split(/[ _]+/);
    const camel = words.map((word: string, i: number) =>
      i > 0 ? word.replace(/^./, (first) => first.toUpperCase()) : word,
    );
    const spellings = [
      name.toLowerCase(),
      words.join("_"),
      camel.join(""),
      name.charAt(0).toLowerCase() + name.slice(1),
    ];
    for (const alias of spellings) if (!names.includes(alias)) aliases.set(alias, name);
  }
  if (aliases.size === 0) return undefined;
  const prototype = {};
  for (const [alias, name] of aliases) {
    Object.defineProperty(prototype, alias, {
      get(this: Context): unknown {
        return this[name];
      },
    });
  }
  return prototype;
}

function objectIn(cell: unknown): Context | undefined {
  const value = typeof cell === "string" && cell.startsWith("{") ? jsonIn(cell) : cell;
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Context) : undefined;
}

function fieldOf(column: Column | undefined, value: unknown): Context | undefined {
  return column && value !== undefined ? ({ [column.name]: value } as Context) : undefined;
}
