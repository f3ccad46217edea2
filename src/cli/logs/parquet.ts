import {
  type AsyncBuffer,
  asyncBufferFromFile,
  type ColumnData,
  cachedAsyncBuffer,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type SchemaTree,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { InvalidInputError, messageOf } from "../../learning/index.ts";
import type { RowFile, RowPage } from "./rows.ts";

const PAGE_CELLS = 4096;
/** Each decoding reads the column's dictionary again, so it takes at least this many rows. */
const DECODED_ROWS = 16_384;

interface RowGroup {
  readonly file: AsyncBuffer;
  readonly metadata: FileMetaData;
  readonly end: number;
}

export function openParquet(path: string): RowFile {
  return { path, noun: "row", pages: (needed?: ReadonlySet<number>): AsyncIterable<RowPage> => readRows(path, needed) };
}

/** Holds one row group at a time, still compressed. Decoded whole, the million rows that pandas puts in one take 400 MB. */
async function* readRows(path: string, needed?: ReadonlySet<number>): AsyncGenerator<RowPage> {
  try {
    const file = await asyncBufferFromFile(path);
    const metadata = await parquetMetadataAsync(file);
    const schemas = parquetSchema(metadata).children;
    const columns = schemas.map(({ element }: SchemaTree) => element.name);
    const pageRows = Math.ceil(PAGE_CELLS / columns.length);
    let from = 0;
    for (const { num_rows } of metadata.row_groups) {
      const group = { file: cachedAsyncBuffer(file, { minSize: 0 }), metadata, end: from + Number(num_rows) };
      const cursors = Array.from(
        needed ?? schemas.keys(),
        (place: number) => new ColumnCursor(group, schemas[place] as SchemaTree, place),
      );
      while (from < group.end) {
        let to = from + pageRows;
        for (const cursor of cursors) {
          if (cursor.end <= from) await cursor.advance(from);
          to = Math.min(to, cursor.end);
        }
        const rows: unknown[][] = [];
        for (let row = from; row < to; row++) rows.push(new Array(columns.length));
        for (const cursor of cursors) cursor.fill(rows, from);
        yield { columns, rows, firstRow: from + 1, progress: to / Number(metadata.num_rows) };
        from = to;
      }
    }
  } catch (cause) {
    const problem = `${path} is truncated, or is not Parquet (${messageOf(cause)}). Export it again.`;
    throw new InvalidInputError(problem, { cause });
  }
}

/** One column of a row group, decoded a few chunks at a time. */
class ColumnCursor {
  /** The row before which the current chunk ends. */
  end = 0;
  #chunks: ColumnData[] = [];
  readonly #group: RowGroup;
  readonly #schema: SchemaTree;
  readonly #place: number;

  constructor(group: RowGroup, schema: SchemaTree, place: number) {
    this.#group = group;
    this.#schema = schema;
    this.#place = place;
  }

  /** Moves to the chunk that holds `row`. */
  async advance(row: number): Promise<void> {
    this.#chunks.shift();
    if (this.#chunks.length === 0) await this.#decodeFrom(row);
    const [chunk] = this.#chunks;
    if (!chunk || chunk.rowStart > row) throw new Error(`the column ${this.#schema.element.name} lacks row ${row + 1}`);
    this.end = Math.min(chunk.rowEnd, this.#group.end);
  }

  fill(rows: readonly unknown[][], from: number): void {
    const { columnData, rowStart } = this.#chunks[0] as ColumnData;
    for (let i = 0; i < rows.length; i++) (rows[i] as unknown[])[this.#place] = columnData[from - rowStart + i];
  }

  async #decodeFrom(row: number): Promise<void> {
    const { file, metadata, end } = this.#group;
    const { element, children } = this.#schema;
    // hyparquet decodes all of a nested column. Of a flat one it gives whole pages, from that of `rowStart - 1`.
    const isNested = children.length > 0 || element.repetition_type === "REPEATED";
    const [rowStart, rowEnd] = isNested ? [row, end] : [Math.min(row + 1, end - 1), Math.min(row + DECODED_ROWS, end)];
    const onChunk = (chunk: ColumnData): void => {
      if (chunk.rowEnd <= row) return;
      this.#chunks.push(element.converted_type === "JSON" ? chunk : { ...chunk, columnData: listOf(chunk.columnData) });
    };
    await parquetRead({ file, metadata, compressors, columns: [element.name], rowStart, rowEnd, onChunk });
  }
}

/** A cell as JSON Lines would hold it. An integer too large for a number keeps its digits as text. */
function asJson(value: unknown): unknown {
  if (typeof value === "bigint") {
    const number = Number(value);
    return Number.isSafeInteger(number) ? number : String(value);
  }
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Date) return value.toJSON();
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return listOf(value as unknown[]);
  return Object.fromEntries(Object.entries(value).map(([key, field]: [string, unknown]) => [key, asJson(field)]));
}

function listOf(values: ArrayLike<unknown>): unknown[] {
  const list = new Array(values.length);
  for (let i = 0; i < list.length; i++) list[i] = asJson(values[i]);
  return list;
}
