/** A raw JSON context, seen as a flat list of fields. */

import { type Context, LimitExceededError } from "../../learning/index.ts";

export type Leaf = string | number | boolean;

const MAX_NESTING = 100;
/** Contexts that use ids as keys would otherwise grow the tree without end. */
const REMEMBERED_PATHS = 20_000;

interface Node<Field> {
  readonly key: string;
  readonly path: string;
  readonly field: Field | undefined;
  readonly byKey: Map<string, Node<Field>>;
  /** The children as the last object had them. Rows mostly repeat their keys in order, which saves the look-up. */
  readonly byPlace: Node<Field>[];
}

/**
 * Returns a function that visits each value of a context whose path `fieldAt` knows. A path joins keys
 * with dots, in lower case, so `{ user: { plan } }` and a column `User.Plan` are one field. Numbers in
 * a list are fields by position, as in an embedding; anything else in a list shares the list's path, as tags do.
 */
export function fieldReader<Field>(
  fieldAt: (path: string) => Field | undefined,
  visit: (field: Field, value: Leaf) => void,
): (context: Context | undefined) => void {
  const root: Node<Field> = { key: "", path: "", field: undefined, byKey: new Map(), byPlace: [] };
  let remembered = 0;

  function childOf(parent: Node<Field>, key: string, place: number): Node<Field> {
    let child = parent.byKey.get(key);
    if (!child) {
      const path = parent === root ? key.toLowerCase() : `${parent.path}.${key.toLowerCase()}`;
      child = { key, path, field: fieldAt(path), byKey: new Map(), byPlace: [] };
      if (remembered++ >= REMEMBERED_PATHS) return child;
      parent.byKey.set(key, child);
    }
    if (place <= parent.byPlace.length) parent.byPlace[place] = child;
    return child;
  }

  function readValue(node: Node<Field>, value: unknown, depth: number): void {
    if (typeof value === "object") {
      if (value !== null) readObject(node, value, depth + 1);
    } else if (node.field !== undefined && value !== undefined && value !== "") visit(node.field, value as Leaf);
  }

  function readObject(node: Node<Field>, object: object, depth: number): void {
    if (depth > MAX_NESTING) throw new LimitExceededError(`A context nests over ${MAX_NESTING} deep. Flatten it.`);
    if (Array.isArray(object)) {
      for (const [place, item] of object.entries()) {
        readValue(typeof item === "number" ? childOf(node, String(place), place) : node, item, depth);
      }
      return;
    }
    let place = 0;
    for (const key in object) {
      const expected = node.byPlace[place];
      readValue(expected?.key === key ? expected : childOf(node, key, place), (object as Context)[key], depth);
      place++;
    }
  }

  return (context) => readValue(root, context, 0);
}

/** A value as a category. A spreadsheet writes true as TRUE, and a CSV file knows no 3 from "3". */
export function categoryOf(value: Leaf): string {
  if (typeof value !== "string") return String(value);
  if (value.length !== 4 && value.length !== 5) return value;
  if (value === "TRUE" || value === "True") return "true";
  return value === "FALSE" || value === "False" ? "false" : value;
}
