/**
 * JSON text that is the same for equal values, in whatever order their keys were written. It takes whatever a log can
 * hold: a bigint becomes its digits as text, and a cycle names the depth that it returns to.
 */
export function sortedJson(value: unknown): string {
  // The objects around the current field, outermost first, and the copy of each that is being written.
  const around: object[] = [];
  const copies: object[] = [];
  return JSON.stringify(value, function (this: object, _key: string, field: unknown): unknown {
    if (typeof field === "bigint") return String(field);
    if (typeof field !== "object" || field === null) return field;
    around.length = copies.length = copies.lastIndexOf(this) + 1;
    if (around.includes(field)) return `[cycle to depth ${around.indexOf(field)}]`;
    around.push(field);
    copies.push(inKeyOrder(field));
    return copies.at(-1);
  });
}

function inKeyOrder(value: object): object {
  if (Array.isArray(value)) return value;
  if (value instanceof Map || value instanceof Set) return [...value];
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
