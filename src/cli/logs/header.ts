import Papa from "papaparse";
import { InvalidInputError } from "../../learning/index.ts";
import { foldName } from "./rows.ts";
import { readText } from "./text.ts";

const DELIMITERS: readonly string[] = [",", ";", "\t", "|"];
const SEARCHED_ROWS = 50;
const SEARCHED_CHARACTERS = 512 * 1024;

export interface Header {
  readonly delimiter: string;
  readonly row: number;
  readonly names: readonly string[];
}

/**
 * The header is the row that names most of the `expected` columns, under whichever delimiter makes it
 * so. Titles and export details above it, and decimal commas below, would mislead a guess by shape.
 */
export async function findHeader(path: string, expected: readonly string[], encoding?: string): Promise<Header> {
  let head = "";
  for await (const { text } of readText(path, encoding)) {
    head += text;
    if (head.length >= SEARCHED_CHARACTERS) break;
  }
  const wanted = expected.map(foldName);
  let best: Header | undefined;
  let bestScore = 0;
  for (const delimiter of DELIMITERS) {
    const { data } = Papa.parse<string[]>(head, { delimiter, newline: "\n", preview: SEARCHED_ROWS, fastMode: false });
    for (const [index, cells] of data.entries()) {
      const names = cells.map((cell: string) => cell.trim().normalize());
      const folded = names.filter((name: string) => Number.isNaN(Number(name))).map(foldName);
      // The fraction prefers the row with most words among equals, so that an error can list the real columns.
      const score = wanted.filter((name: string) => folded.includes(name)).length + 1 - 1 / (1 + folded.length);
      if (score > bestScore) [best, bestScore] = [{ delimiter, row: index + 1, names }, score];
    }
  }
  if (!best) throw new InvalidInputError(`${path} is empty. A log has a header, then one row for each decision.`);
  return best;
}
