import { Option } from "commander";
import { collectList } from "../option-values.ts";

export type LogFormat = "csv" | "jsonl" | "parquet";

/** How to read a `--log` file. */
export interface LogFlags {
  readonly decision?: readonly string[];
  readonly action?: string;
  readonly reward?: string;
  readonly propensity?: string;
  readonly unit?: string;
  readonly time?: string;
  readonly context?: readonly string[];
  readonly actions?: readonly string[];
  readonly probabilities?: string;
  readonly format?: LogFormat;
  readonly encoding?: string;
  readonly decimal?: "point" | "comma";
}

export function logOptions(): Option[] {
  return [
    new Option("--action <column>", 'what was chosen (default: "action")'),
    new Option("--reward <column>", 'what it earned; an empty cell is a missing reward (default: "reward")'),
    new Option("--propensity <column>", 'how likely the choice was (default: "propensity")'),
    new Option("--unit <column>", 'the user or account, where one has several rows (default: "unit")'),
    new Option("--time <column>", 'when it was chosen (default: "at", or else the order of the rows)'),
    new Option("--context <columns>", "what a policy may see (default: the other columns)").argParser(collectList),
    new Option("--actions <a,b,c>", "what could be chosen (default: those in the file)").argParser(collectList),
    new Option("--probabilities <spec>", `the logger's odds: uniform, a=0.9,b=0.1, 'p_*' or a column of lists`),
    new Option("--format <format>", "csv covers TSV (default: by the file's name)").choices([
      "csv",
      "jsonl",
      "parquet",
    ]),
    new Option("--encoding <name>", 'such as windows-1252 or utf-16le (default: "utf-8")'),
    new Option("--decimal <mark>", "settles numbers such as 1,234").choices(["point", "comma"]),
  ];
}

export function formatOf(path: string): LogFormat | undefined {
  if (/\.(csv|tsv|tab|txt)(\.gz)?$/i.test(path)) return "csv";
  if (/\.(jsonl|ndjson|json)(\.gz)?$/i.test(path)) return "jsonl";
  return /\.(parquet|pq)$/i.test(path) ? "parquet" : undefined;
}
