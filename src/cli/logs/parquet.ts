import {
  asyncBufferFromFile,
  type ColumnData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type SchemaElement,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { InvalidInputError, messageOf } from "../../learning/index.ts";
import type { Row, RowFile, RowPage } from "./rows.ts";

const PAGE_ROWS = 1024;

export function openParquet(path: string): RowFile {
  return { path, noun: "row", pages: (): AsyncIterable<RowPage> => readRows(path) };
}

/** Holds one row group at a time, as columns, and makes rows of it a page at a time. */
async function* readRows(path: string): AsyncGenerator<RowPage> {
  try {
    const file = await asyncBufferFromFile(path);
    const metadata = await parquetMetadataAsync(file);
    const elements = parquetSchema(metadata).children.map(({ element }) => element);
    const columns = elements.map(({ name }) => name);
    let rowStart = 0;
    for (const group of metadata.row_groups) {
      const rowEnd = rowStart + Number(group.num_rows);
      const chunks: ColumnData[] = [];
      const onChunk = (chunk: ColumnData): void => void chunks.push(chunk);
      await parquetRead({ file, metadata, compressors, rowStart, rowEnd, onChunk });
      for (let from = rowStart; from < rowEnd; from += PAGE_ROWS) {
        const to = Math.min(from + PAGE_ROWS, rowEnd);
        const progress = to / Number(metadata.num_rows);
        yield { columns, rows: rowsOf(chunks, elements, from, to), firstRow: from + 1, progress };
      }
      rowStart = rowEnd;
    }
  } catch (cause) {
    const problem = `${path} is truncated, or is not Parquet (${messageOf(cause)}). Export it again.`;
    throw new InvalidInputError(problem, { cause });
  }
}

function rowsOf(chunks: readonly ColumnData[], elements: readonly SchemaElement[], from: number, to: number): Row[] {
  const rows = Array.from({ length: to - from }, (): unknown[] => new Array(elements.length));
  for (const { columnName, columnData, rowStart, rowEnd } of chunks) {
    if (rowEnd <= from || rowStart >= to) continue;
    const place = elements.findIndex(({ name }: SchemaElement) => name === columnName);
    const isJson = elements[place]?.converted_type === "JSON";
    for (let row = Math.max(from, rowStart); row < Math.min(to, rowEnd); row++) {
      const cell: unknown = columnData[row - rowStart];
      (rows[row - from] as unknown[])[place] = isJson ? cell : asJson(cell);
    }
  }
  return rows;
}

/** A cell as JSON Lines would hold it. An integer too large for a number keeps its digits as text. */
function asJson(value: unknown): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Date) return value.toJSON();
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return Array.from(value as unknown[], asJson);
  return Object.fromEntries(Object.entries(value).map(([key, field]: [string, unknown]) => [key, asJson(field)]));
}
