import Table from "cli-table3";
import { terminalLines, terminalText } from "./terminal-text.ts";

export interface Column<Row> {
  readonly title: string;
  readonly align?: "left" | "right";
  /** Undefined shows as a dash. */
  cell(row: Row): string | undefined;
}

const NO_BORDERS: Record<string, string> = Object.fromEntries(
  ["top", "bottom", "left", "right", "mid"].flatMap((edge: string) =>
    ["", "-mid", "-left", "-right"].map((part: string) => [edge + part, ""]),
  ),
);

/** Prints each argument as one line. */
export function print(...lines: readonly string[]): void {
  process.stdout.write(`${lines.map(terminalText).join("\n")}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${terminalLines(JSON.stringify(value, undefined, 2))}\n`);
}

export function printTable<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): void {
  const table = new Table({
    head: columns.map((column: Column<Row>) => terminalText(column.title)),
    colAligns: columns.map((column: Column<Row>) => column.align ?? "left"),
    chars: { ...NO_BORDERS, middle: "  " },
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
  });
  for (const row of rows) table.push(columns.map((column: Column<Row>) => terminalText(column.cell(row) ?? "-")));
  process.stdout.write(`${table.toString().replace(/ +$/gm, "")}\n`);
}

export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** UTC, to the second. */
export function formatTime(at: number): string {
  return new Date(at).toISOString().replace(/\.\d+Z$/, "Z");
}
