import type { PinEntry } from "../index.ts";
import { type PolicyManifest, readManifest } from "../learning/index.ts";
import type { PinRow } from "./protocol.ts";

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
