import { inspect } from "node:util";

const MAX_LENGTH = 50_000;

/** Any value that the log can hold, dates, maps and errors included. A cut is always marked. */
export function valueText(value: unknown): string {
  const text = inspect(value, { depth: 12, breakLength: 96, maxArrayLength: 500, maxStringLength: MAX_LENGTH / 2 });
  const cut = text.length - MAX_LENGTH;
  return cut > 0 ? `${text.slice(0, MAX_LENGTH)}\n... ${cut} more characters` : text;
}
