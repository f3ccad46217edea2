import { userInfo } from "node:os";
import type { Loom, PinEntry } from "../../index.ts";
import { formatCount, type PolicyManifest } from "../../learning/index.ts";
import { formatTime, print, printJson, printTable } from "../output.ts";
import type { StoreOptions } from "../store-options.ts";
import { withLoom } from "../with-loom.ts";
import { formatInterval, formatLift } from "./figures.ts";

export interface PinFlags extends StoreOptions {
  readonly by?: string;
  readonly json?: boolean;
}

/** `loom.pin` takes any JSON, so a pin need not be a policy's. */
type Entry = PinEntry<Partial<PolicyManifest>>;

export async function pins(name: string | undefined, flags: PinFlags): Promise<void> {
  const entries: Entry[] = await withLoom(flags, "read", (loom: Loom) => loom.pins(name));
  if (flags.json) return printJson(entries.map(entryJson));
  if (entries.length === 0)
    return print(`Nothing has been pinned${name ? ` as ${name}` : ""}. loom learn promote pins a policy.`);
  const current = new Map(entries.map((entry: Entry) => [entry.name, entry]));
  const evidence = (entry: Entry): PolicyManifest["evidence"] | undefined =>
    entry.action === "pin" && entry.manifest?.verdict ? entry.manifest.evidence : undefined;
  printTable<Entry>(
    [
      { title: "name", cell: (entry) => entry.name },
      {
        title: "revision",
        cell: (entry) => `${entry.revision} ${entry.action}${current.get(entry.name) === entry ? " (now)" : ""}`,
      },
      { title: "serves", cell: served },
      { title: "when", cell: (entry) => formatTime(entry.at) },
      { title: "by", cell: (entry) => entry.by },
      {
        title: "steps",
        align: "right",
        cell: (entry) => evidence(entry) && formatCount(evidence(entry)?.evaluated ?? 0),
      },
      { title: "lift", align: "right", cell: (entry) => formatLift(evidence(entry)?.lift) },
      { title: "interval", cell: (entry) => formatInterval(evidence(entry)?.liftInterval) },
    ],
    entries,
  );
}

export async function rollback(name: string, flags: PinFlags): Promise<void> {
  const entry: Entry = await withLoom(flags, "write", (loom: Loom) => loom.rollback(name, { by: authorOf(flags) }));
  if (flags.json) printJson(entryJson(entry));
  else print(`Rolled back ${name} (revision ${entry.revision}). It now serves ${served(entry)}.`);
}

function served({ manifest }: Entry): string {
  if (!manifest) return "the fallback";
  return manifest.policy?.id ? `${manifest.policy.id} ${manifest.policy.version}` : "a manifest that names no policy";
}

/** An entry without the policy's weights, which can run to megabytes. */
export function entryJson(entry: Entry): object {
  return { ...entry, manifest: entry.manifest && { ...entry.manifest, artifact: undefined } };
}

export function authorOf({ by }: PinFlags): string | undefined {
  try {
    return by ?? userInfo().username;
  } catch {
    // A container may run as a user id that has no name.
    return undefined;
  }
}
