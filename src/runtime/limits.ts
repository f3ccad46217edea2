import { InvalidInputError, LimitExceededError } from "./errors.ts";

export const LIMITS = Object.freeze({
  /** Characters in one encoded event: an input, a step's value, a signal, a manifest. */
  payloadLength: 16 * 1024 * 1024,
  /** Levels of objects and arrays in a value. */
  nesting: 100,
  /** Characters in an id, a name or a key. */
  nameLength: 512,
  eventsPerExecution: 250_000,
  /** Workers that may die holding an execution, with nothing recorded in between, before it is halted. */
  crashes: 8,
});

const UNPRINTABLE = /[\p{Cc}\p{Cs}]/u;

export function checkName(what: string, name: unknown): asserts name is string {
  if (typeof name !== "string" || name === "") {
    throw new InvalidInputError(`${what} must be a string that is not empty, but is ${show(name)}.`);
  }
  if (name.length > LIMITS.nameLength) {
    throw new LimitExceededError(`${what} has ${name.length} characters. Shorten it to ${LIMITS.nameLength}.`);
  }
  if (UNPRINTABLE.test(name)) {
    throw new InvalidInputError(`${what}, ${show(name)}, holds a control character or half of a pair. Remove it.`);
  }
}

/** Refuses anything but a number from `least` up. The ceiling keeps a time plus a duration exact. */
export function checkNumber(what: string, value: unknown, least: number = 0): asserts value is number {
  if (typeof value !== "number" || !(value >= least && value <= 2 ** 50)) {
    throw new InvalidInputError(`${what} must be a finite number of at least ${least}, but is ${show(value)}.`);
  }
}

/** A misspelt option would otherwise be a timeout that never comes, or a reward for the wrong decision. */
export function checkFields(what: string, value: unknown, known: readonly string[]): void {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw new InvalidInputError(`${what} must be an object, { ${known.join(", ")} }, not ${show(value)}.`);
  }
  for (const field in value) {
    if (!known.includes(field))
      throw new InvalidInputError(`${what} cannot have ${show(field)}. Use ${known.join(", ")}.`);
  }
}

/** A value as an error message quotes it. */
export function show(value: unknown): string {
  let text: string;
  try {
    text = typeof value === "string" || typeof value === "object" ? JSON.stringify(value) : String(value);
  } catch {
    text = Object.prototype.toString.call(value);
  }
  return text.length > 120 ? `${text.slice(0, 120)}…` : text;
}
