import { createHash, randomUUID } from "node:crypto";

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
  return stamp + randomUUID().slice(15);
}

/** Values that look random and follow from an execution's seed, so that none needs recording. */
export class Chance {
  readonly #seed: string;
  #draws = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  random(): number {
    return this.#hash(`draw ${this.#draws++}`).readUIntBE(0, 6) / 2 ** 48;
  }

  uuid(): string {
    return this.uuidFor(`draw ${this.#draws++}`);
  }

  /** The version 4 UUID that belongs to `purpose`. */
  uuidFor(purpose: string): string {
    const hex = this.#hash(purpose).toString("hex");
    const variant = "89ab"[Number.parseInt(hex[16] as string, 16) % 4];
    return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-${variant}${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
  }

  #hash(purpose: string): Buffer {
    return createHash("sha256").update(`${this.#seed} ${purpose}`).digest();
  }
}
