import { setFlagsFromString } from "node:v8";
import {
  asyncBufferFromFile,
  cachedAsyncBuffer,
  parquetMetadataAsync,
  parquetSchema,
  type SchemaTree,
} from "hyparquet";
import { InvalidInputError, messageOf } from "../../learning/index.ts";
import { ColumnCursor } from "./parquet-column.ts";
import type { Needs, RowFile, RowPage } from "./rows.ts";

const PAGE_CELLS = 4096;

export function openParquet(path: string): RowFile {
  // Decoded pages outlive young garbage, and V8 would let the spent ones grow to several times the live heap.
  setFlagsFromString("--heap-growing-percent=30");
  return { path, noun: "row", pages: (needs?: Needs): AsyncIterable<RowPage> => readRows(path, needs) };
}

/** Holds one row group at a time, still compressed. Decoded whole, the million rows that pandas puts in one take 400 MB. */
async function* readRows(path: string, needs?: Needs): AsyncGenerator<RowPage> {
  try {
    const file = await asyncBufferFromFile(path);
    const metadata = await parquetMetadataAsync(file);
    const schemas = parquetSchema(metadata).children;
    const columns = schemas.map(({ element }: SchemaTree) => element.name);
    const pageRows = Math.ceil(PAGE_CELLS / columns.length);
    let from = 0;
    for (const stored of metadata.row_groups) {
      const group = {
        file: cachedAsyncBuffer(file, { minSize: 0 }),
        metadata,
        columns: stored.columns,
        end: from + Number(stored.num_rows),
      };
      const cursors = Array.from(
        needs?.columns ?? schemas.keys(),
        (place: number) => new ColumnCursor(group, schemas[place] as SchemaTree, place, place === needs?.time),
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
