/** The token leaves the address at once, so that no copied link carries it. Storage is private to this port. */

import { Cell } from "./cell.ts";
import { go } from "./route.ts";

const KEY = "loom-token";

export const token = new Cell<string | null>(localStorage.getItem(KEY));

/** Takes the launch address, or the token alone. */
export function unlock(text: string): void {
  const found = /[\w-]+$/.exec(text.trim())?.[0] ?? "";
  localStorage.setItem(KEY, found);
  token.set(found);
}

/** For when there is no token in use: whether one was tried. */
export function wasRefused(): boolean {
  return localStorage.getItem(KEY) !== null;
}

function takeFromAddress(): void {
  if (!location.hash.startsWith("#token=")) return;
  unlock(location.hash);
  go(location.pathname + location.search, { replace: true });
}

takeFromAddress();
addEventListener("hashchange", takeFromAddress);
// A new launch opened in one tab unlocks the others.
addEventListener("storage", ({ key, newValue }: StorageEvent): void => {
  if (key === KEY) token.set(newValue);
});
