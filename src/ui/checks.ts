import { InvalidInputError } from "../runtime/errors.ts";
import { show } from "../runtime/limits.ts";
import { isToken, type View } from "../signals/signal.ts";

/** Refuses early a name that no browser could report. */
export function checkToken(what: string, value: unknown): asserts value is string {
  if (isToken(value)) return;
  throw new InvalidInputError(`${what} must be 1 to 128 letters, digits or _ . : - but is ${show(value)}.`);
}

export function checkTokens(what: string, values: unknown): asserts values is readonly string[] {
  if (!Array.isArray(values)) throw new InvalidInputError(`${what} must be a list, but is ${show(values)}.`);
  for (const value of values) checkToken(`Each of ${what}`, value);
}

export function checkView(view: View): void {
  checkToken("An experience's id", view?.experienceId);
  checkToken("A version hash", view.versionHash);
}

/** Colons divide an outcome's key, so a part that held one could pass for another. */
export function checkKeyPart(what: string, value: unknown): asserts value is string {
  checkToken(what, value);
  if (value.includes(":")) throw new InvalidInputError(`${what}, ${show(value)}, holds a colon. Remove it.`);
}

export function checkCount(what: string, value: unknown): asserts value is number {
  if (Number.isSafeInteger(value) && (value as number) >= 1) return;
  throw new InvalidInputError(`${what} must be a whole number of at least 1, but is ${show(value)}.`);
}

export function sortedSet(values: Iterable<string>): string[] {
  return [...new Set(values)].sort();
}
