/** The stored form of links, views, votes and experiments: JSON that carries its format version. */

import { hash } from "node:crypto";
import { ClosedError, StoreFormatError, StoreUnavailableError } from "../log/errors.ts";
import type { NewEvent } from "../log/store.ts";

const FORMAT = 1;

export function toRecord(type: string, at: number, value: object): NewEvent {
  return { type, at: Math.floor(at), data: JSON.stringify([FORMAT, value]) };
}

export function fromRecord<Value>({ type, data }: NewEvent): Value {
  const [format, value] = JSON.parse(data) as [number, Value];
  if (format === FORMAT) return value;
  throw new StoreFormatError(
    `A "${type}" record has format ${format}, and this release reads ${FORMAT}. Upgrade Loom.`,
  );
}

/** 96 bits that stand for `text`. */
export function digest(text: string): string {
  return hash("sha256", text, "base64url").slice(0, 16);
}

/** Whether the same call could succeed later, or on another replica. */
export function isOutage(error: unknown): boolean {
  return error instanceof StoreUnavailableError || error instanceof ClosedError;
}
