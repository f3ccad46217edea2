import { inspect } from "node:util";

const MAX_LENGTH = 50_000;

/** Spells out the characters that reorder or hide text, so that what is read is what was logged. */
export function unmasked(text: string): string {
  const spell = (mark: string): string => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{Bidi_Control}\u200b\u2060\ufeff]/gu, spell);
}

/** Any value that the log can hold, dates, maps and errors included. A cut is always marked. */
export function valueText(value: unknown): string {
  const text = inspect(value, { depth: 12, breakLength: 96, maxArrayLength: 500, maxStringLength: MAX_LENGTH / 2 });
  const cut = text.length - MAX_LENGTH;
  return unmasked(cut > 0 ? `${text.slice(0, MAX_LENGTH)}\n... ${cut} more characters` : text);
}
