import { createHmac, createSecretKey, type KeyObject } from "node:crypto";
import { InvalidInputError } from "../runtime/errors.ts";
import { checkName } from "../runtime/limits.ts";

/** A secret of at least 16 bytes. */
export type PseudonymKey = string | Uint8Array;

export interface KeyOptions {
  readonly pseudonymKey: PseudonymKey;
  /** Keys that were rotated out. What began under one of them stays under it. */
  readonly previousKeys?: readonly PseudonymKey[];
}

const MIN_KEY_BYTES = 16;
/** 132 bits. */
const PSEUDONYM_LENGTH = 22;
/** About 5 MB. */
const REMEMBERED = 32_768;

/** One key's pseudonyms. Each use has its own domain, so that one cannot be joined to another without the key. */
export class Pseudonyms {
  /** Tells keys apart in the store without revealing them. */
  readonly keyId: string;
  readonly #key: KeyObject;
  /** A viewer sends a batch every few seconds, and each needs up to three pseudonyms. */
  readonly #recent = new Map<string, string>();

  constructor(key: PseudonymKey) {
    const bytes = typeof key === "string" ? Buffer.from(key) : key;
    if (!(bytes instanceof Uint8Array) || bytes.length < MIN_KEY_BYTES) {
      throw new InvalidInputError(
        `A pseudonym key must be a secret of at least ${MIN_KEY_BYTES} bytes. Make one with: openssl rand -hex 32`,
      );
    }
    this.#key = createSecretKey(bytes);
    this.keyId = this.#sign("key").slice(0, 8);
  }

  /** An identity begins with a bracket, which keeps this domain apart from the prefixed ones. */
  voter(identity: string): string {
    return this.#sign(identity);
  }

  witness(identity: string): string {
    return this.#sign(`seen:${identity}`);
  }

  unit(userId: string): string {
    return this.#sign(`unit:${userId}`);
  }

  placeholder(place: string): string {
    return this.#sign(`placeholder:${place}`);
  }

  #sign(text: string): string {
    let pseudonym = this.#recent.get(text);
    if (pseudonym === undefined) {
      pseudonym = createHmac("sha256", this.#key).update(text).digest("base64url").slice(0, PSEUDONYM_LENGTH);
      // Evicting one at a time costs as much as the HMAC that it saves.
      if (this.#recent.size >= REMEMBERED) this.#recent.clear();
      this.#recent.set(text, pseudonym);
    }
    return pseudonym;
  }
}

/** The current key first. */
export type KeyRing = readonly [Pseudonyms, ...Pseudonyms[]];

export function keyRing({ pseudonymKey, previousKeys = [] }: KeyOptions): KeyRing {
  return [new Pseudonyms(pseudonymKey), ...previousKeys.map((key) => new Pseudonyms(key))];
}

/** The pseudonym to give a decision as its `unit`. It stays in the log for good, so never log the id itself. */
export function unitAlias(key: PseudonymKey, userId: string): string {
  checkName("A user's id", userId);
  return new Pseudonyms(key).unit(userId);
}
