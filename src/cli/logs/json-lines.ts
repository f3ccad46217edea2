import { messageOf } from "../../learning/index.ts";
import { LOG_LIMITS, type Row, type RowFile, type RowPage, rowError } from "./rows.ts";
import { checkRowLength, readText } from "./text.ts";

/** One JSON object a line. Its columns are the keys that any line has. */
export function openJsonLines(path: string, encoding?: string): RowFile {
  const file: RowFile = { path, noun: "line", gainsColumns: true, pages };
  const columns: string[] = [];
  const places = new Map<string, number>();

  function rowOf(line: string, number: number): Row | undefined {
    if (line.trim() === "") return undefined;
    const record = parseRecord(file, number, line);
    const row: unknown[] = [];
    for (const key in record) {
      let place = places.get(key);
      if (place === undefined) {
        place = columns.push(key) - 1;
        places.set(key, place);
        if (place >= LOG_LIMITS.columns) {
          throw rowError(
            file,
            number,
            `the file has over ${LOG_LIMITS.columns} keys. Nest the rare ones under "context".`,
          );
        }
      }
      row[place] = record[key];
    }
    return row;
  }

  async function* pages(): AsyncGenerator<RowPage> {
    let unfinished = "";
    let firstRow = 1;
    for await (const { text, progress, last } of readText(path, encoding)) {
      const lines = text.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = last ? "" : (lines.pop() as string);
      checkRowLength(path, firstRow + lines.length, unfinished);
      yield { columns, rows: lines.map((line: string, i: number) => rowOf(line, firstRow + i)), firstRow, progress };
      firstRow += lines.length;
    }
  }

  return file;
}

function parseRecord(file: RowFile, number: number, line: string): Record<string, unknown> {
  const remedy = "Each line must be one whole JSON object, with no array around them and no comma between.";
  let record: unknown;
  try {
    record = JSON.parse(line);
  } catch (error) {
    throw rowError(file, number, `it is truncated, or is not JSON (${messageOf(error)}). ${remedy}`);
  }
  if (typeof record !== "object" || record === null || Array.isArray(record)) {
    throw rowError(file, number, `it is not an object. ${remedy}`);
  }
  return record as Record<string, unknown>;
}
