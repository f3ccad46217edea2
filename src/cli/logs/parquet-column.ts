import {
  type AsyncBuffer,
  type ColumnChunk,
  type ColumnData,
  type FileMetaData,
  parquetRead,
  type SchemaTree,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";

const LEAST_ROWS = 16_384;

export interface RowGroup {
  readonly file: AsyncBuffer;
  readonly metadata: FileMetaData;
  readonly columns: readonly ColumnChunk[];
  readonly end: number;
}

/** One column of a row group, decoded a few chunks at a time. */
export class ColumnCursor {
  /** The row before which the current chunk ends. */
  end = 0;
  #chunks: ColumnData[] = [];
  readonly #group: RowGroup;
  readonly #schema: SchemaTree;
  readonly #place: number;
  readonly #convert: (cell: unknown) => unknown;

  constructor(group: RowGroup, schema: SchemaTree, place: number, isTime: boolean) {
    this.#group = group;
    this.#schema = schema;
    this.#place = place;
    this.#convert =
      schema.element.converted_type === "JSON" ? (cell: unknown): unknown => cell : isTime ? asTime : asJson;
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
    // A glance at a file reads only its first rows.
    const count = row === 0 ? LEAST_ROWS : rowsAtOnce(this.#group, element.name);
    // hyparquet decodes all of a nested column. Of a flat one it gives whole pages, from that of `rowStart - 1`.
    const isNested = children.length > 0 || element.repetition_type === "REPEATED";
    const [rowStart, rowEnd] = isNested ? [row, end] : [Math.min(row + 1, end - 1), Math.min(row + count, end)];
    const onChunk = (chunk: ColumnData): void => {
      if (chunk.rowEnd > row) this.#chunks.push({ ...chunk, columnData: mapped(chunk.columnData, this.#convert) });
    };
    await parquetRead({ file, metadata, compressors, columns: [element.name], rowStart, rowEnd, onChunk });
  }
}

/** Each decoding reads the column's dictionary again, so a large one is spread over more rows. */
function rowsAtOnce({ columns }: RowGroup, name: string): number {
  const stored = columns.find(({ meta_data }: ColumnChunk) => meta_data?.path_in_schema[0] === name)?.meta_data;
  const bytes = stored?.dictionary_page_offset ? Number(stored.data_page_offset - stored.dictionary_page_offset) : 0;
  return Math.max(LEAST_ROWS, Math.ceil(bytes / 4));
}

/** A cell as JSON Lines would hold it. An integer too large for a number keeps its digits as text. */
function asJson(value: unknown): unknown {
  if (typeof value === "bigint") {
    const number = Number(value);
    return Number.isSafeInteger(number) ? number : String(value);
  }
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Date) return value.toJSON();
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return mapped(value as unknown[], asJson);
  return Object.fromEntries(Object.entries(value).map(([key, field]: [string, unknown]) => [key, asJson(field)]));
}

function asTime(value: unknown): unknown {
  return value instanceof Date ? value : asJson(value);
}

/** `Array.from`, without the iterator that makes it several times slower. */
function mapped(values: ArrayLike<unknown>, convert: (value: unknown) => unknown): unknown[] {
  const list = new Array(values.length);
  for (let i = 0; i < list.length; i++) list[i] = convert(values[i]);
  return list;
}
