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
  const value = file.delimiter
    ? (cell: unknown): unknown => contextCell(cell as string, notation)
    : (cell: unknown): unknown => cell ?? undefined;
  const readNested = cellReader(nested, (cell: unknown) => objectIn(cell) ?? fieldOf(nested, value(cell)));
  // Assigning `__proto__` would set the context's prototype, and no policy could read it as a field.
  const flat = columns.filter((column: Column) => column !== nested && column.name !== "__proto__");
  if (flat.length === 0) return readNested;
  const prototype = aliasesOf(flat.map((column: Column) => column.name)) ?? Object.prototype;
  const RowContext = contextClass(flat, value, prototype);

  return (row: Row): Context => {
    const inner = readNested(row);
    try {
      const gaps: string[] = [];
      const context = new RowContext(row, gaps);
      // Had they been passed over, V8 would make a class for each pattern of gaps, which takes ten times as long.
      for (const name of gaps) delete context[name];
      return inner ? Object.setPrototypeOf({ ...inner, ...context }, prototype) : (context as Context);
    } catch (error) {
      // Read again one by one, so that the refusal names its column.
      for (const column of flat) cellReader(column, value)(row);
      throw error;
    }
  };
}

/**
 * Gives an object a field for each column, and lists in `gaps` those without a value. It is compiled for the file, since
 * V8 makes room at once for all the fields that a constructor names. Names go in as JSON strings.
 */
function contextClass(
  columns: readonly Column[],
  value: (cell: unknown) => unknown,
  prototype: object,
): new (
  row: Row,
  gaps: string[],
) => Record<string, unknown> {
  const stores = columns.map(({ name, place }: Column) => {
    const key = JSON.stringify(name);
    return `if ((this[${key}] = value(row[${place}])) === undefined) gaps.push(${key});`;
  });
  const make = new Function("value", `return function (row, gaps) { ${stores.join("\n")} };`)(value);
  return Object.assign(make, { prototype });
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
