import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { SchemaElement } from "hyparquet-writer";
import { type ExportRow, FORMAT_COLUMN } from "./export-format.ts";

const GROUP_ROWS = 50_000;

const TEXT = { type: "BYTE_ARRAY", converted_type: "UTF8" } as const;
const JSON_TEXT = { type: "BYTE_ARRAY", converted_type: "JSON" } as const;
const DOUBLE = { type: "DOUBLE" } as const;

const COLUMN_TYPES: Readonly<Record<keyof ExportRow, Omit<SchemaElement, "name">>> = {
  [FORMAT_COLUMN]: { type: "INT32" },
  executionId: TEXT,
  decision: TEXT,
  decisionId: TEXT,
  at: { type: "INT64", converted_type: "TIMESTAMP_MILLIS" },
  unit: TEXT,
  context: JSON_TEXT,
  actions: JSON_TEXT,
  action: TEXT,
  propensity: DOUBLE,
  probabilities: JSON_TEXT,
  reward: DOUBLE,
  policyId: TEXT,
  policyVersion: TEXT,
};

export async function writeJsonLines(path: string, pages: AsyncIterable<ExportRow[]>): Promise<void> {
  async function* lines(): AsyncGenerator<string> {
    for await (const rows of pages) yield rows.map((row: ExportRow) => `${JSON.stringify(row)}\n`).join("");
  }
  await pipeline(lines, createWriteStream(path));
}

/** Holds one row group at a time. */
export async function writeParquet(path: string, pages: AsyncIterable<ExportRow[]>): Promise<void> {
  const { fileWriter, ParquetWriter } = await import("hyparquet-writer");
  const names = Object.keys(COLUMN_TYPES) as (keyof ExportRow)[];
  const columns = names.map((name): SchemaElement => ({ name, repetition_type: "OPTIONAL", ...COLUMN_TYPES[name] }));
  const writer = new ParquetWriter({
    writer: fileWriter(path),
    schema: [{ name: "root", num_children: names.length }, ...columns],
  });
  const group: ExportRow[] = [];

  async function flush(): Promise<void> {
    const rows = group.splice(0);
    const cell = (row: ExportRow, name: keyof ExportRow): unknown =>
      name === "at" && row.at !== null ? new Date(row.at) : row[name];
    const columnData = names.map((name) => ({ name, data: rows.map((row: ExportRow) => cell(row, name)) }));
    if (rows.length > 0) await writer.write({ columnData, rowGroupSize: GROUP_ROWS });
  }

  for await (const rows of pages) for (const row of rows) if (group.push(row) === GROUP_ROWS) await flush();
  await flush();
  await writer.finish();
}
