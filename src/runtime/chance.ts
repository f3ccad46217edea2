import { hash, randomFillSync } from "node:crypto";

const pool = Buffer.alloc(4096);
let used = pool.length;

/** Asking the system for a few bytes costs what asking for thousands does. */
function randomText(bytes: number, encoding: BufferEncoding): string {
  if (used + bytes > pool.length) {
    randomFillSync(pool);
    used = 0;
  }
  used += bytes;
  return pool.toString(encoding, used - bytes, used);
}

function variantOf(digit: string | undefined): string {
  return "89ab".charAt(Number.parseInt(digit as string, 16) % 4);
}

let stampedAt = 0;
let stamp = "";

/** A version 7 UUID. Ids that sort by time land together at the end of the store's index. */
export function newExecutionId(): string {
  const now = Date.now();
  if (now !== stampedAt) {
    const hex = now.toString(16).padStart(12, "0");
    stampedAt = now;
    stamp = `${hex.slice(0, 8)}-${hex.slice(8)}-7`;
  }
  const hex = randomText(10, "hex");
  return [stamp + hex.slice(0, 3), variantOf(hex[3]) + hex.slice(4, 7), hex.slice(7, 19)].join("-");
}

export function newSeed(): string {
  return randomText(16, "base64url");
}

/** Values that look random and follow from an execution's seed, so that none needs recording. */
export class Chance {
  readonly #seed: string;

  constructor(seed: string) {
    this.#seed = seed;
  }

  /** The number from 0 up to 1 that belongs to `purpose`. */
  numberFor(purpose: string): number {
    return Number.parseInt(this.#hash(purpose).slice(0, 12), 16) / 2 ** 48;
  }

  /** The version 4 UUID that belongs to `purpose`. */
  uuidFor(purpose: string): string {
    const hex = this.#hash(purpose);
    return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-${variantOf(hex[16])}${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
  }

  #hash(purpose: string): string {
    return hash("sha256", `${this.#seed} ${purpose}`);
  }
}
