/** Parsers for commander's options. Commander names the flag and the value, and these say what was expected. */

import { InvalidArgumentError } from "commander";
import ms, { type StringValue } from "ms";

export function parseNumber(text: string): number {
  const value = text.trim() === "" ? Number.NaN : Number(text);
  if (!Number.isFinite(value)) throw new InvalidArgumentError("Give a number, such as 0.5.");
  return value;
}

export function parseCount(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Give a whole number, such as 100.");
  return Number(text);
}

export function parseLimit(text: string): number {
  const limit = parseCount(text);
  if (limit === 0) throw new InvalidArgumentError("Give at least 1.");
  return limit;
}

export function parsePort(text: string): number {
  const port = parseCount(text);
  if (port > 65_535) throw new InvalidArgumentError("Give a port from 0 to 65535.");
  return port;
}

/** Milliseconds. A bare number or `m` is refused, since one reader's months are another's minutes. */
export function parseDuration(text: string): number {
  if (/[\d ]m$/i.test(text)) {
    throw new InvalidArgumentError("m could be minutes or months. Write minutes as 15min, and months in days, as 90d.");
  }
  const duration: number | undefined = /^[\d.].*[a-z]$/i.test(text) ? ms(text as StringValue) : undefined;
  if (duration !== undefined) return duration;
  throw new InvalidArgumentError("Give a number and a unit, such as 90s, 15min, 12h or 30d.");
}

/** For a flag that may be given several times. */
export function collect(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

/** For a flag that takes `a,b,c`, and may be given several times. */
export function collectList(text: string, earlier: readonly string[] = []): string[] {
  const items = text.split(",").map((item: string) => item.trim());
  return [...earlier, ...items.filter((item: string) => item !== "")];
}

/** Wrapped, because commander takes a parsed null for an empty string. */
export function parseJson(text: string): { value: unknown } {
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    throw new InvalidArgumentError(`Give JSON, such as '{"amount":20}'. ${(error as Error).message}`);
  }
}
