import { inspect } from "node:util";

const CLASSES = Symbol.for("loom-runtime.errors");
const shared = globalThis as { [CLASSES]?: Map<string, { prototype: unknown }> };
shared[CLASSES] ??= new Map();

/** The error classes of every entry point and copy of Loom that this process has loaded, by name. */
export const errorClasses: Map<string, { prototype: unknown }> = shared[CLASSES];

/** Every error that Loom throws. `code` is stable, and the message says what to do next. */
export class LoomError extends Error {
  static {
    LoomError.identify(LoomError, "LoomError");
  }

  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = new.target.name;
    this.code = code;
  }

  /**
   * Makes an error class survive an app's bundler, which may rename it and may load it several times, as Next.js does
   * for pages and for routes. Its name stays, and `instanceof` accepts an error of any copy.
   */
  protected static identify(type: abstract new (...args: never[]) => Error, name: string): void {
    errorClasses.set(name, type);
    const mark = Symbol.for(`loom-runtime.${name}`);
    Object.defineProperty(type.prototype, mark, { value: true });
    Object.defineProperty(type, "name", { value: name });
    Object.defineProperty(type, Symbol.hasInstance, {
      value(this: unknown, value: unknown): boolean {
        // An app's own subclass inherits this method, but has no mark.
        return this === type ? mark in Object(value) : Function.prototype[Symbol.hasInstance].call(this, value);
      },
    });
  }
}

/** An argument, option or row that Loom cannot use. Nothing was written. */
export class InvalidInputError extends LoomError {
  static {
    LoomError.identify(InvalidInputError, "InvalidInputError");
  }

  constructor(message: string, options?: ErrorOptions) {
    super("INVALID_INPUT", message, options);
  }
}

/** Something is past one of the documented limits. Nothing was written. */
export class LimitExceededError extends LoomError {
  static {
    LoomError.identify(LimitExceededError, "LimitExceededError");
  }

  constructor(message: string) {
    super("LIMIT_EXCEEDED", message);
  }
}

/** The location holds no Loom store, or one that a newer release wrote. It was left untouched. */
export class StoreFormatError extends LoomError {
  static {
    LoomError.identify(StoreFormatError, "StoreFormatError");
  }

  constructor(message: string, options?: ErrorOptions) {
    super("STORE_FORMAT", message, options);
  }
}

/** The store could not be read or written. A write that ends this way was not acknowledged. */
export class StoreUnavailableError extends LoomError {
  static {
    LoomError.identify(StoreUnavailableError, "StoreUnavailableError");
  }

  constructor(message: string, options?: ErrorOptions) {
    super("STORE_UNAVAILABLE", message, options);
  }
}

/** The runtime or its store was used after `close()`. */
export class ClosedError extends LoomError {
  static {
    LoomError.identify(ClosedError, "ClosedError");
  }

  constructor(message: string) {
    super("CLOSED", message);
  }
}

/** The message of whatever was thrown. */
export function messageOf(thrown: unknown): string {
  if (thrown instanceof Error) return String(thrown.message);
  return typeof thrown === "string" ? thrown : inspect(thrown, { depth: 1, breakLength: Number.POSITIVE_INFINITY });
}
