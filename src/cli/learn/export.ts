import { existsSync, renameSync, rmSync } from "node:fs";
import { formatCount, InvalidInputError, messageOf } from "../../learning/index.ts";
import { type ExportRow, exportRow } from "../logs/export-format.ts";
import { writeJsonLines, writeParquet } from "../logs/export-writers.ts";
import { print, printJson } from "../output.ts";
import type { SourceFlags } from "./flags.ts";
import { type Log, withLog } from "./source.ts";

export interface ExportFlags extends SourceFlags {
  readonly out: string;
  readonly force?: boolean;
}

export async function exportLog(flags: ExportFlags): Promise<void> {
  const { out } = flags;
  const write = /\.(jsonl|ndjson)$/i.test(out) ? writeJsonLines : /\.parquet$/i.test(out) ? writeParquet : undefined;
  if (!write) throw new InvalidInputError(`--out ${out} must end in .jsonl or .parquet, which sets its format.`);
  if (!flags.force && existsSync(out))
    throw new InvalidInputError(`${out} exists. Choose another name, or add --force.`);

  // A failed export must not leave a file that reads as a shorter log.
  const partial = `${out}.${process.pid}.partial`;
  try {
    const { rows, warnings } = await withLog(flags, { mixesDecisions: true }, async (log: Log) => {
      const written = { rows: 0 };
      await write(partial, rowsOf(log, written));
      return { ...written, warnings: log.warnings ?? [] };
    });
    renameSync(partial, out);
    if (flags.json) printJson({ out, rows, warnings });
    else
      print(`Wrote ${formatCount(rows)} steps to ${out}.`, ...warnings.map((warning: string) => `Warning: ${warning}`));
  } catch (cause) {
    if (!(cause instanceof Error && "syscall" in cause)) throw cause;
    throw new InvalidInputError(`${out} could not be written (${messageOf(cause)}). Check its folder.`, { cause });
  } finally {
    if (existsSync(partial)) rmSync(partial);
  }
}

async function* rowsOf(log: Log, written: { rows: number }): AsyncGenerator<ExportRow[]> {
  for await (const page of log.pages()) {
    const rows = page.flatMap((trajectory) => trajectory.steps.map((step) => exportRow(trajectory, step)));
    written.rows += rows.length;
    yield rows;
  }
}
