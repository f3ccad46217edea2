import { inspect } from "node:util";

const MAX_LENGTH = 50_000;

/** Any value that the log can hold, dates, maps and errors included. A cut is always marked. */
export function valueText(value: unknown, length: number = MAX_LENGTH): string {
  const text = inspect(value, { depth: 12, breakLength: 96, maxArrayLength: 500, maxStringLength: length / 2 });
  const cut = text.length - length;
  return cut > 0 ? `${text.slice(0, length)}\n... ${cut} more characters` : text;
}
