import { inspect } from "node:util";
import { isTypedArray } from "node:util/types";

/** Any value that the log can hold, as JSON for a model or a person. What JSON would drop is spelled out. */
export function jsonText(value: unknown): string {
  try {
    return JSON.stringify(value, spellOut) ?? "null";
  } catch {
    // The log keeps cycles, which JSON has no way to write.
    return JSON.stringify(inspect(value, { depth: 6, breakLength: Number.POSITIVE_INFINITY }));
  }
}

function spellOut(_key: string, value: unknown): unknown {
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (typeof value === "bigint" || value instanceof RegExp) return String(value);
  if (typeof value !== "object") return value;
  if (value instanceof ArrayBuffer) return [...new Uint8Array(value)];
  if (isTypedArray(value)) return [...value];
  if (value instanceof Map || value instanceof Set) return [...value];
  return value instanceof Error ? { ...value, name: value.name, message: value.message } : value;
}
