import { createRequire } from "node:module";
import { visibleLine, visibleLines } from "../studio/visible-text.ts";

export interface OutputFlags {
  readonly json?: boolean;
}

export interface Column<Row> {
  readonly title: string;
  readonly align?: "left" | "right";
  /** Undefined shows as a dash. */
  cell(row: Row): string | undefined;
}

/** Prints each argument as one line. */
export function print(...lines: readonly string[]): void {
  process.stdout.write(`${lines.map(visibleLine).join("\n")}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${visibleLines(JSON.stringify(value, undefined, 2))}\n`);
}

/** Prints `result` for a script, or else the sentence for a person. */
export function printResult({ json }: OutputFlags, result: object, sentence: string): void {
  if (json) printJson(result);
  else print(sentence);
}

export function printTable<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): void {
  // Loaded here, since most commands print no table and would start slower for it.
  const { table, getBorderCharacters }: typeof import("table") = createRequire(import.meta.url)("table");
  const titles = columns.map(({ title }: Column<Row>) => visibleLine(title));
  const cells = rows.map((row: Row) => columns.map(({ cell }: Column<Row>) => visibleLine(cell(row) ?? "-")));
  const text = table([titles, ...cells], {
    border: getBorderCharacters("void"),
    drawHorizontalLine: (): boolean => false,
    columns: columns.map(({ align = "left" }: Column<Row>) => ({ alignment: align, paddingLeft: 0, paddingRight: 2 })),
  });
  const lines = text.split("\n").map((line: string) => line.trimEnd());
  process.stdout.write(lines.join("\n"));
}

/** Text as one word of a shell command, for a line that the user will paste. */
export function shellWord(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** UTC, to the second. */
export function formatTime(at: number): string {
  return new Date(at).toISOString().replace(/\.\d+Z$/, "Z");
}
