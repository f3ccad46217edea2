/**
 * A command as the log holds it: the number of its type, then its values in a fixed order. The ids of one
 * turn differ only in their last digit, so each is that digit. Names and ids would be most of a turn's
 * bytes, and bytes are most of what its commits cost.
 */

import type { RunCommand, RunCommandType } from "./commands.ts";
import type { CatalogueEntry } from "./entities.ts";

export type PackedCommand = readonly [type: number, ...values: unknown[]];

/** The order of the types and of their fields is part of the stored format. */
const FIELDS: { readonly [Type in RunCommandType]: readonly (keyof RunCommand<Type> & string)[] } = {
  ProjectCatalogue: ["catalogue_id", "turn_id", "frontier", "case_revision", "entries"],
  SelectAction: ["selection_id", "catalogue_id", "action", "strategy", "case_revision", "confidence"],
  RecordSelection: [
    "selection_record_id",
    "selection_id",
    "strategy",
    "candidate_count",
    "chosen_action",
    "latency_ms",
    "input_tokens",
    "output_tokens",
    "confidence",
    "fell_back_to",
  ],
  OverruleSelection: ["selection_id", "replacement_id"],
  RequestArguments: ["argument_request_id", "selection_id"],
  RevalidateSelection: ["selection_id", "case_revision", "frontier_actions"],
};

const TYPES = Object.keys(FIELDS) as RunCommandType[];
const IDS = new Set(
  Object.values(FIELDS)
    .flat()
    .filter((field) => field.endsWith("_id")) as string[],
);

/** Null stands for these when they are absent. */
const OPTIONAL = new Set(["confidence", "fell_back_to"]);

/** An admissible action is its name alone. */
export type PackedEntry = string | CatalogueEntry;

export function packEntry(entry: CatalogueEntry): PackedEntry {
  return entry.status === "Admissible" ? entry.action : entry;
}

export function unpackEntry(entry: PackedEntry): CatalogueEntry {
  return typeof entry === "string" ? { action: entry, status: "Admissible" } : entry;
}

export function pack(command: RunCommand): PackedCommand {
  const packed: [number, ...unknown[]] = [TYPES.indexOf(command.type)];
  for (const field of FIELDS[command.type]) {
    const value = (command as Record<string, unknown>)[field];
    if (IDS.has(field)) packed.push(packId(value as string));
    else packed.push(field === "entries" ? (value as CatalogueEntry[]).map(packEntry) : (value ?? null));
  }
  return packed;
}

export function packId(id: string): number {
  return Number(id[id.length - 1]);
}

/** `stem` is what the turn's ids have in common. */
export function unpack([number, ...values]: PackedCommand, stem: string): RunCommand {
  const type = TYPES[number] as RunCommandType;
  const command: Record<string, unknown> = { type };
  for (const [i, field] of FIELDS[type].entries()) {
    const value = values[i];
    if (value === null && OPTIONAL.has(field)) continue;
    if (IDS.has(field)) command[field] = stem + value;
    else command[field] = field === "entries" ? (value as PackedEntry[]).map(unpackEntry) : value;
  }
  return command as RunCommand;
}
