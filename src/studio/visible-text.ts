/** Logged text is someone else's. On a page or a terminal it must not move the cursor, reorder a line or hide. */

/** Joiners and the two common variation selectors stay, since emoji and several scripts are spelled with them. */
const HIDDEN = /[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}](?<!\n|\u200c|\u200d|\ufe0e|\ufe0f)/gu;

function escaped(character: string): string {
  return character.replace(/[\s\S]/g, (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Writes each such character as its JSON escape, so JSON means the same after. Line breaks stay. */
export function visibleLines(text: string): string {
  return text.replace(HIDDEN, escaped);
}

/** The same for one line or cell. */
export function visibleLine(text: string): string {
  return visibleLines(text).replaceAll("\n", escaped);
}
