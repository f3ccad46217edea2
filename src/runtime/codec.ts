/**
 * An event's fields as text. Plain JSON is stored as it is, and begins with "{". Anything richer goes
 * through devalue, and begins with "[".
 */

import { types } from "node:util";
import { DevalueError, parse, stringify } from "devalue";
import { LimitExceededError, messageOf, UnstorableValueError } from "./errors.ts";
import { LIMITS, show } from "./limits.ts";
import { fromStoredError, toStoredError } from "./stored-error.ts";

interface Fault {
  readonly path: (string | number)[];
  readonly value: unknown;
}

/** Counts down over one walk, so that a small graph that unfolds into a huge tree ends it early. */
let valuesLeft = 0;

function findFault(value: unknown, depth: number, exactFrom: number): Fault | undefined {
  if (--valuesLeft < 0) return { path: [], value };
  if (typeof value === "string" || typeof value === "boolean" || value === null) return undefined;
  // JSON writes -0 as 0, which only matters where a value must come back exactly.
  if (typeof value === "number" && Number.isFinite(value) && (exactFrom > 1 || !Object.is(value, -0))) return undefined;
  if (typeof value !== "object" || depth > LIMITS.nesting) return { path: [], value };
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Array.prototype) {
    const items = value as unknown[];
    for (let index = 0; index < items.length; index++) {
      const fault = findFault(items[index], depth + 1, exactFrom);
      if (fault?.path.push(index)) return fault;
    }
    return undefined;
  }
  if (prototype !== Object.prototype && prototype !== null) return { path: [], value };
  for (const key in value) {
    const field = (value as Record<string, unknown>)[key];
    if (field === undefined && depth < exactFrom) continue;
    const fault = findFault(field, depth + 1, exactFrom);
    if (fault?.path.push(key)) return fault;
  }
  return undefined;
}

/** The first part of `value` that JSON would change. Fields nearer the top than `exactFrom` may be undefined. */
function notJson(value: unknown, exactFrom: number): Fault | undefined {
  valuesLeft = LIMITS.payloadLength / 2;
  return findFault(value, 0, exactFrom);
}

function tooLarge(what: string): LimitExceededError {
  return new LimitExceededError(
    `${what} is larger than ${LIMITS.payloadLength} characters. Keep it elsewhere and store a reference.`,
  );
}

function tooDeep(what: string): LimitExceededError {
  return new LimitExceededError(`${what} nests deeper than ${LIMITS.nesting} levels. Flatten it.`);
}

export function checkJsonObject(what: string, value: unknown): void {
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  const fault = isObject ? notJson(value, Number.POSITIVE_INFINITY) : { path: [], value };
  if (!fault) return;
  if (isObject && valuesLeft < 0) throw tooLarge(what);
  if (fault.path.length > LIMITS.nesting) throw tooDeep(what);
  const path = fault.path.reduceRight<string>(
    (text, key) => (typeof key === "number" ? `${text}[${key}]` : `${text}.${key}`),
    "",
  );
  const found =
    typeof fault.value === "object" && fault.value ? `a ${fault.value.constructor?.name}` : show(fault.value);
  throw new UnstorableValueError(
    `${what}${path} is ${found}. Use an object of strings, finite numbers, booleans, arrays and objects.`,
  );
}

function checkNesting(what: string, root: object): void {
  const seen = new Set<unknown>();
  for (let level: object[] = [root], depth = 0; level.length > 0; depth++) {
    if (depth > LIMITS.nesting) throw tooDeep(what);
    level = level
      .flatMap((parent) => {
        if (parent instanceof Map) return [...parent.keys(), ...parent.values()];
        return parent instanceof Set ? [...parent] : ArrayBuffer.isView(parent) ? [] : Object.values(parent);
      })
      .filter((child) => typeof child === "object" && child !== null && !seen.has(child) && seen.add(child));
  }
}

/** The errors whose fields are being tried, so that a cause that leads back to one of them is dropped. */
const inspecting = new Set<Error>();

function encodeRich(fields: unknown): string {
  return stringify(fields, {
    // A Buffer or typed array is often a slice of a shared pool, and only its own bytes may be stored.
    Buffer: (value) => Buffer.isBuffer(value) && [value.toString("base64")],
    View(value) {
      const partial = types.isTypedArray(value) && value.byteLength < value.buffer.byteLength;
      return partial && [value.slice()];
    },
    Error(value) {
      if (!(value instanceof Error)) return undefined;
      if (inspecting.has(value) || inspecting.size > 5) throw new UnstorableValueError("An error's causes never end.");
      inspecting.add(value);
      try {
        return toStoredError(value, isStorable);
      } finally {
        inspecting.delete(value);
      }
    },
  });
}

function isStorable(value: unknown): boolean {
  try {
    return encodeRich(value).length < LIMITS.payloadLength / 16;
  } catch {
    return false;
  }
}

/** `what` names the value in an error. */
export function encode(fields: object, what: string): string {
  let text: string;
  try {
    if (notJson(fields, 1)) {
      checkNesting(what, fields);
      // Half of a surrogate pair cannot be written as UTF-8, so it is escaped as JSON.stringify would.
      text = encodeRich(fields).replace(/\p{Cs}/gu, (half) => JSON.stringify(half).slice(1, -1));
    } else text = JSON.stringify(fields);
  } catch (cause) {
    if (cause instanceof LimitExceededError) throw cause;
    const where = cause instanceof DevalueError ? ` at ${cause.path.slice(1)}` : "";
    throw new UnstorableValueError(
      `${what} cannot be stored${where}: ${messageOf(cause)}. Use plain data, dates, maps, sets, bigints, bytes or errors.`,
    );
  }
  if (text.length > LIMITS.payloadLength) throw tooLarge(what);
  return text;
}

export function decode<Fields>(text: string): Fields {
  if (text[0] === "{") return JSON.parse(text);
  return parse(text, {
    Buffer: ([base64]) => Buffer.from(base64, "base64"),
    View: ([view]) => view,
    Error: fromStoredError,
  });
}

/** Encodes fields with an `error`. If what was thrown cannot be stored, the reason for that is stored. */
export function encodeFailure(fields: { readonly error: unknown; readonly [field: string]: unknown }): string {
  try {
    return encode(fields, `What was thrown (${messageOf(fields.error).slice(0, 200)})`);
  } catch (error) {
    return encode({ ...fields, error }, "An error");
  }
}
