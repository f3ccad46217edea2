import type { Loom, PinEntry } from "../index.ts";
import { type PolicyManifest, readManifest } from "../learning/index.ts";
import type { PinRow } from "./protocol.ts";

/** For each name. */
const LISTED = 50;

/** `loom.pin` takes any JSON, so a pin need not be a policy's. */
function policyManifestOf(manifest: object | undefined): (PolicyManifest & { floor?: number }) | undefined {
  try {
    return readManifest(manifest);
  } catch {
    return undefined;
  }
}

/** An entry without the policy's weights, which can run to megabytes. */
export function pinRow({ manifest, ...entry }: PinEntry): PinRow {
  const known = policyManifestOf(manifest);
  const { evaluated, lift, liftInterval, baseline } = known?.evidence ?? {};
  return {
    ...entry,
    serving: manifest !== undefined,
    policy: known?.policy,
    evidence: known && entry.action === "pin" ? { evaluated, lift, liftInterval, baseline } : undefined,
    floor: known?.floor,
    loadable: known?.artifact !== undefined,
  };
}

/** The latest entries of every name. An entry never changes, so only the newest is read again. */
export class PinRows {
  readonly #known = new Map<string, PinRow[]>();

  async read(loom: Loom): Promise<PinRow[]> {
    const all: PinRow[] = [];
    for (const { name, revision } of await loom.pins(undefined, { last: 1 })) {
      const known = this.#known.get(name) ?? [];
      const missing = Math.min(LISTED, revision - (known.at(-1)?.revision ?? 0));
      const added = missing > 0 ? (await loom.pins(name, { last: missing })).map(pinRow) : [];
      // If a pin came between the two readings there is a gap, and the next request starts afresh.
      const rows = [...known, ...added].slice(-LISTED);
      this.#known.set(name, missing <= 0 || added.at(-1)?.revision === revision ? rows : []);
      all.push(...rows);
    }
    return all;
  }
}
