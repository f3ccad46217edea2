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

export function printJson(value: unknown, replacer?: (key: string, field: unknown) => unknown): void {
  process.stdout.write(`${visibleLines(JSON.stringify(value, replacer, 2))}\n`);
}

/** Prints each page once the reader has taken the one before, and stops if the reader leaves, as `head` does. */
export async function printPages<Page>(pages: AsyncIterable<Page>, printPage: (page: Page) => void): Promise<void> {
  for await (const page of pages) {
    printPage(page);
    const failure = await new Promise((resolve) => process.stdout.write("", resolve));
    if (failure) return;
  }
}

/** Prints a JSON array of any length, one item a line. `around` is the rest of the document. */
export async function printJsonPages<Item>(
  pages: AsyncIterable<readonly Item[]>,
  jsonOf: (item: Item) => string,
  [before, after]: readonly [before: string, after: string] = ["", ""],
): Promise<void> {
  // Nothing is written until a page is read, so a refusal leaves no half of a document.
  let opening: string | undefined = `${before}[`;
  await printPages(pages, (page: readonly Item[]): void => {
    process.stdout.write(visibleLines(`${opening ?? ","}\n${page.map(jsonOf).join(",\n")}`));
    opening = undefined;
  });
  process.stdout.write(visibleLines(`${opening ?? "\n"}]${after}\n`));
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
