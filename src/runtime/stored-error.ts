import { errorClasses } from "./errors.ts";

export interface StoredError {
  readonly name: string;
  readonly message: string;
  readonly stack: string | undefined;
  readonly fields: Record<string, unknown>;
}

const BUILT_IN = new Map<string, { prototype: unknown }>(
  Object.entries({ EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError, AggregateError }),
);

/** An error's name, message, stack and fields. A field that cannot be stored, such as a socket, is dropped. */
export function toStoredError(error: Error, storable: (value: unknown) => boolean): StoredError {
  const fields: Record<string, unknown> = {};
  for (const key of new Set([...Object.keys(error), "code", "cause", "errors"])) {
    const value: unknown = Reflect.get(error, key);
    if (value !== undefined && key !== "__proto__" && storable(value)) fields[key] = value;
  }
  return { name: String(error.name), message: String(error.message), stack: error.stack?.toString(), fields };
}

/** JavaScript's and Loom's own errors get their class back. Any other is an `Error` with its name. */
export function fromStoredError({ name, message, stack, fields }: StoredError): Error {
  const error = new Error(message);
  Object.setPrototypeOf(error, (BUILT_IN.get(name) ?? errorClasses.get(name) ?? Error).prototype as object);
  if (error.name !== name) error.name = name;
  return Object.assign(error, { stack }, fields);
}
