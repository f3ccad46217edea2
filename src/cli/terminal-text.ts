/** Logged text is someone else's, and must not move the cursor, recolour the screen or reorder a line. */

const UNSAFE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text for one line or cell, with each control character written as its JSON escape. */
export function terminalText(text: string): string {
  return text.replace(UNSAFE, escaped);
}

/** The same, keeping line breaks. */
export function terminalLines(text: string): string {
  return text.split("\n").map(terminalText).join("\n");
}
