/** One cell as a value. Each refusal names the value, and the caller adds the row and the column. */

import { InvalidInputError, type Json, show, sortedJson } from "../../learning/index.ts";
import { isoTime } from "../iso-time.ts";
import { type Notation, numberIn, shortDecimal } from "./numbers.ts";

/** How R, SQL and Postgres's COPY write a missing value. */
const MISSING = /^\s*(?:NA|NULL|null|\\N|)\s*$/;
const BOOLEAN = /^(?:true|false)$/i;
/** A postcode or a long id would lose digits as a number. */
const IDENTIFIER = /^(?:0\d+|\d{16,})$/;

/** A store's action may be anything that a log can hold, such as a bigint, a map or an object with a cycle. */
export function actionAsJson(action: unknown): unknown {
  return typeof action === "object" || typeof action === "bigint" ? JSON.parse(sortedJson(action)) : action;
}

/** An action as a flag or a table spells it. */
export function labelOf(action: unknown): string {
  return typeof action === "string" ? action : String(JSON.stringify(action));
}

/** Whether a number would be written as exactly this text. */
export function isNumeral(text: unknown): boolean {
  return Number.isFinite(Number(text)) && String(Number(text)) === text;
}

export function nameIn(cell: unknown): string | undefined {
  return cell === undefined || cell === null ? undefined : labelOf(cell).trim().normalize() || undefined;
}

/** An action or a unit. */
export function nameCell(cell: unknown): string | undefined {
  if (!Number.isInteger(cell) || Number.isSafeInteger(cell)) return nameIn(cell);
  throw new InvalidInputError(`${cell} is too large to keep its digits as a number. Write it as a string.`);
}

export function numberCell(cell: unknown, notation: Notation): number | undefined {
  if (cell === undefined || cell === null) return undefined;
  let value: unknown = cell;
  if (typeof cell === "string") {
    const short = shortDecimal(cell, notation);
    if (short >= 0) return short;
    value = numberIn(cell, notation) ?? booleanIn(cell.trim());
    if (value === undefined && MISSING.test(cell)) return undefined;
  }
  if (typeof value === "boolean") return Number(value);
  if (Number.isFinite(value)) return value as number;
  throw new InvalidInputError(`${show(cell)} is not a finite number. Correct it, or leave it empty if it is unknown.`);
}

/** A text cell as a field of the context. */
export function contextCell(cell: string, notation: Notation): Json | undefined {
  if (cell === "") return undefined;
  const short = shortDecimal(cell, notation);
  if (short >= 0) return short;
  if (isWord(cell)) return cell;
  const text = cell.trim();
  if (text === "") return undefined;
  const value = numberIn(text, notation);
  if (value === undefined) return booleanIn(text) ?? text.normalize();
  return Number.isFinite(value) && !IDENTIFIER.test(text) ? value : text;
}

/** Text that is no number or boolean, and needs no tidying: a letter, then printable ASCII. */
function isWord(text: string): boolean {
  const first = text.charCodeAt(0) | 32;
  if (!(first >= 97 && first <= 122)) return false;
  for (let i = 1; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code < 33 || code > 126) return false;
  }
  const mayBeBoolean = (first === 116 && text.length === 4) || (first === 102 && text.length === 5);
  return !(mayBeBoolean && BOOLEAN.test(text));
}

function booleanIn(text: string): boolean | undefined {
  return BOOLEAN.test(text) ? text.length === 4 : undefined;
}

/** A list, or the JSON text of one. */
export function listCell(cell: unknown): readonly unknown[] | undefined {
  if (cell === undefined || cell === null || (typeof cell === "string" && MISSING.test(cell))) return undefined;
  const list = typeof cell === "string" ? jsonIn(cell) : cell;
  if (Array.isArray(list)) return list;
  throw new InvalidInputError(`${show(cell)} is not a list. Write it in JSON, as ["a", "b"] or [0.9, 0.1].`);
}

export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Milliseconds since the epoch. A count from 1973 on is seconds or milliseconds by its size. */
export function timeCell(cell: unknown): number | undefined {
  if (cell instanceof Date && !Number.isNaN(cell.getTime())) return cell.getTime();
  const text = typeof cell === "string" ? cell.trim() : nameIn(cell);
  if (!text) return undefined;
  const at = isoTime(text);
  if (at !== undefined) return at;
  const count = Number(text);
  if (count >= 1e8 && count < 1e14) return Math.round(count < 1e11 ? count * 1000 : count);
  throw new InvalidInputError(
    `${show(cell)} is not an ISO time. Write it as 2026-01-31 14:05:00, or in seconds or milliseconds since 1970.`,
  );
}
