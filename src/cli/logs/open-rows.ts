import { statSync } from "node:fs";
import { InvalidInputError, messageOf } from "../../learning/index.ts";
import { formatOf, type LogFlags, type LogFormat } from "./log-flags.ts";
import type { RowFile } from "./rows.ts";

/** Loads only the reader that the file needs. */
export async function openRows(path: string, flags: LogFlags): Promise<RowFile> {
  checkIsFile(path);
  const format: LogFormat | undefined = flags.format ?? formatOf(path);
  switch (format) {
    case "csv": {
      const expected = [flags.action ?? "action", flags.reward ?? "reward", flags.propensity ?? "propensity"];
      return (await import("./delimited.ts")).openDelimited(path, expected, flags.encoding);
    }
    case "jsonl":
      return (await import("./json-lines.ts")).openJsonLines(path, flags.encoding);
    case "parquet":
      return (await import("./parquet.ts")).openParquet(path);
    default:
      throw new InvalidInputError(
        `${path} is not named as CSV, TSV, JSON Lines or Parquet. If it is one, say which with --format. ` +
          "Save a workbook as CSV first, and give a Loom store as --store.",
      );
  }
}

function checkIsFile(path: string): void {
  try {
    if (statSync(path).isFile()) return;
  } catch (cause) {
    throw new InvalidInputError(`The log ${path} cannot be opened (${messageOf(cause)}). Check the path.`, { cause });
  }
  throw new InvalidInputError(`${path} is a folder or a pipe. A log is read more than once, so it must be a file.`);
}
