import { InvalidInputError } from "../runtime/errors.ts";
import { show } from "../runtime/limits.ts";

export const RUN_LIMITS = Object.freeze({
  turns: 10_000,
  /** Actions in one frontier. */
  actions: 10_000,
  repairs: 10,
  /** Characters of one result, error or rejected answer that go into a prompt. */
  excerptLength: 16_000,
  /** Characters in the reason for a denial. */
  reasonLength: 4_000,
});

export function checkWhole(what: string, value: unknown, least: number, most: number): void {
  if (Number.isInteger(value) && (value as number) >= least && (value as number) <= most) return;
  throw new InvalidInputError(`${what} must be a whole number from ${least} to ${most}, but is ${show(value)}.`);
}

export function checkFraction(what: string, value: unknown): void {
  if (typeof value === "number" && value >= 0 && value <= 1) return;
  throw new InvalidInputError(`${what} must be a number from 0 to 1, but is ${show(value)}.`);
}

export function excerpt(text: string, length: number = RUN_LIMITS.excerptLength): string {
  return text.length > length ? `${text.slice(0, length)}… (${text.length - length} more characters)` : text;
}
