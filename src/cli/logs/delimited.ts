import Papa from "papaparse";
import { LimitExceededError } from "../../learning/index.ts";
import { findHeader, type Header } from "./header.ts";
import { LOG_LIMITS, type RowFile, type RowPage, rowError } from "./rows.ts";
import { checkRowLength, readText } from "./text.ts";

/** CSV or TSV. `expected` names columns by which the header can be known. */
export async function openDelimited(path: string, expected: readonly string[], encoding?: string): Promise<RowFile> {
  const header = await findHeader(path, expected, encoding);
  if (header.names.length > LOG_LIMITS.columns) {
    throw new LimitExceededError(`${path} has over ${LOG_LIMITS.columns} columns. Remove those that no policy needs.`);
  }
  const file: RowFile = {
    path,
    noun: "row",
    delimiter: header.delimiter,
    pages: (): AsyncIterable<RowPage> => readRows(file, header, encoding),
  };
  return file;
}

async function* readRows(file: RowFile, header: Header, encoding?: string): AsyncGenerator<RowPage> {
  const columns = header.names.slice(0, header.names.findLastIndex((name: string) => name !== "") + 1);
  // Papa's "fast mode" measures slower than its general one.
  const parser = new Papa.Parser({ delimiter: header.delimiter, newline: "\n", fastMode: false });
  let unfinished = "";
  let tried = 0;
  let firstRow = 1;
  // Some writers end each row, or the header alone, with a delimiter. The first row shows which.
  let width: number | undefined;

  for await (const { text, progress, last } of readText(file.path, encoding)) {
    // A long row is parsed again only when it has doubled, or the time for it would grow with its square.
    if (!last && unfinished.length + text.length < 2 * tried) {
      unfinished += text;
      continue;
    }
    // Unlike `+`, this makes one flat string, whose characters are quicker to reach.
    const input = [unfinished, text].join("");
    const { data: rows, errors, meta }: Papa.ParseResult<string[] | undefined> = parser.parse(input, 0, !last);
    unfinished = input.slice(meta.cursor);
    tried = Math.min(unfinished.length, LOG_LIMITS.rowLength / 2);
    checkRowLength(file.path, firstRow + rows.length, unfinished);
    const misquoted = errors.find(({ row = 0 }: Papa.ParseError) => row < rows.length && firstRow + row > header.row);

    for (let i = 0; i < rows.length; i++) {
      const cells = rows[i] as string[];
      if (i === misquoted?.row) throw rowError(file, firstRow + i, quoteProblem(misquoted));
      if (firstRow + i <= header.row || isBlankFrom(cells, 0)) {
        rows[i] = undefined;
        continue;
      }
      width ??= Math.max(cells.length, columns.length);
      if ((cells.length !== width && cells.length !== columns.length) || !isBlankFrom(cells, columns.length)) {
        throw rowError(file, firstRow + i, widthProblem(cells.length, columns.length, header));
      }
    }
    yield { columns, rows, firstRow, progress };
    firstRow += rows.length;
  }
}

function isBlankFrom(cells: readonly string[], start: number): boolean {
  for (let i = start; i < cells.length; i++) if (!isBlank(cells[i] as string)) return false;
  return true;
}

function isBlank(cell: string): boolean {
  const first = cell.charCodeAt(0);
  return !(first > 32 && first < 127) && cell.trim() === "";
}

function quoteProblem(error: Papa.ParseError): string {
  return error.code === "MissingQuotes"
    ? "a quote is never closed, so the file may be truncated. Complete the row, or remove it."
    : 'text follows a closing quote. Inside a quoted cell, write each quote as "".';
}

function widthProblem(cells: number, columns: number, header: Header): string {
  const counts = `it has ${cells} ${cells === 1 ? "cell" : "cells"}, but the header in row ${header.row} has ${columns}.`;
  return cells < columns
    ? `${counts} The line is truncated, or is no part of the table. Complete it, or remove it.`
    : `${counts} Put quotes around any cell that holds ${JSON.stringify(header.delimiter)}, such as a number with a decimal comma.`;
}
