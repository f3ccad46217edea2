import { inspect } from "node:util";

/** Every error that Loom throws. `code` is stable, and the message says what to do next. */
export class LoomError extends Error {
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = new.target.name;
    this.code = code;
  }
}

/** An argument, option or row that Loom cannot use. Nothing was written. */
export class InvalidInputError extends LoomError {
  constructor(message: string, options?: ErrorOptions) {
    super("INVALID_INPUT", message, options);
  }
}

/** Something is past one of the documented limits. Nothing was written. */
export class LimitExceededError extends LoomError {
  constructor(message: string) {
    super("LIMIT_EXCEEDED", message);
  }
}

/** The location holds no Loom store, or one that a newer release wrote. It was left untouched. */
export class StoreFormatError extends LoomError {
  constructor(message: string, options?: ErrorOptions) {
    super("STORE_FORMAT", message, options);
  }
}

/** The store could not be read or written. A write that ends this way was not acknowledged. */
export class StoreUnavailableError extends LoomError {
  constructor(message: string, options?: ErrorOptions) {
    super("STORE_UNAVAILABLE", message, options);
  }
}

/** The runtime or its store was used after `close()`. */
export class ClosedError extends LoomError {
  constructor(message: string) {
    super("CLOSED", message);
  }
}

/** The message of whatever was thrown. */
export function messageOf(thrown: unknown): string {
  if (thrown instanceof Error) return String(thrown.message);
  return typeof thrown === "string" ? thrown : inspect(thrown, { depth: 1, breakLength: Number.POSITIVE_INFINITY });
}
