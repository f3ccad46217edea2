import { StoreFormatError } from "./errors.ts";

/** The layout of tables and events. A store with a higher number is refused. */
export const FORMAT_VERSION = 1;

export function checkFormat(place: string, version: number): void {
  if (version <= FORMAT_VERSION) return;
  throw new StoreFormatError(
    `${place} has store format ${version}, and this release reads up to ${FORMAT_VERSION}. Upgrade loom-runtime.`,
  );
}

export function notAStore(place: string, because: string): StoreFormatError {
  return new StoreFormatError(`${place} is no Loom store: ${because}. Check the location.`);
}
