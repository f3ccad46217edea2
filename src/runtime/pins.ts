/** A name's pin history is a stream of `pin.set` and `pin.rolledBack`, which together act on a stack. */

import type { EventStore, StoredEvent } from "../log/store.ts";
import type { PinEntry, PinOptions } from "./api.ts";
import { checkJsonObject, decode, encode } from "./codec.ts";
import { PinConflictError } from "./errors.ts";
import { checkName } from "./limits.ts";
import type { History } from "./replay/history.ts";

const PREFIX = "pin/";
/** Past this age a cached history is read again in the background, and past twice this age it is not served. */
const REFRESH_MS = 400;

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

class PinHistory {
  readonly entries: PinEntry[] = [];
  readonly stack: object[] = [];
  readAt: number = Number.NEGATIVE_INFINITY;
  refreshing: Promise<number> | undefined;

  add(name: string, events: readonly StoredEvent[]): void {
    for (const { seq, type, at, data } of events) {
      if (seq <= this.entries.length) continue;
      const { manifest, by } = decode<{ manifest?: object; by?: string }>(data);
      if (manifest) this.stack.push(deepFreeze(manifest));
      else this.stack.pop();
      const action = type === "pin.set" ? "pin" : "rollback";
      this.entries.push(Object.freeze({ name, revision: seq, action, manifest: this.stack.at(-1), at, by }));
    }
  }
}

export class PinCache {
  readonly #store: EventStore;
  readonly #histories = new Map<string, PinHistory>();

  constructor(store: EventStore) {
    this.#store = store;
  }

  currentRevision(name: string): number | Promise<number> {
    const history = this.#history(name);
    const age = performance.now() - history.readAt;
    if (age < REFRESH_MS) return history.entries.length;
    if (!history.refreshing) {
      history.refreshing = this.#read(name).finally(() => {
        history.refreshing = undefined;
      });
      // Whoever needs the answer hears of a failure. A refresh in the background is simply tried again.
      history.refreshing.catch(() => {});
    }
    return age < 2 * REFRESH_MS ? history.entries.length : history.refreshing;
  }

  manifestAt(name: string, revision: number): object | undefined {
    return this.#history(name).entries[revision - 1]?.manifest;
  }

  /** Fetches the revisions that a replay will ask for. */
  async loadFor({ script }: History): Promise<void> {
    for (const entry of script) {
      if (entry.type === "pin.read" && entry.revision > this.#history(entry.name).entries.length)
        await this.#read(entry.name);
    }
  }

  async list(name: string | undefined): Promise<PinEntry[]> {
    const names = name === undefined ? [] : [name];
    if (name !== undefined) await this.#read(name);
    else {
      for await (const page of this.#store.scan({ prefix: PREFIX })) {
        for (const { stream, events } of page) {
          const found = stream.slice(PREFIX.length);
          this.#history(found).add(found, events);
          names.push(found);
        }
      }
    }
    return names
      .flatMap((each) => this.#history(each).entries)
      .sort((a, b) => (a.name === b.name ? a.revision - b.revision : a.at - b.at));
  }

  pin(name: string, manifest: object, options: PinOptions): Promise<PinEntry> {
    checkJsonObject("The manifest", manifest);
    return this.#append(name, JSON.parse(JSON.stringify(manifest)), options);
  }

  rollback(name: string, options: PinOptions): Promise<PinEntry> {
    return this.#append(name, undefined, options);
  }

  async #append(name: string, manifest: object | undefined, { by, expectedRevision }: PinOptions): Promise<PinEntry> {
    checkName("A pin's name", name);
    if (by !== undefined) checkName("by", by);
    const data = encode({ manifest, by }, "The manifest");
    const history = this.#history(name);
    for (;;) {
      const revision = await this.#read(name);
      if (expectedRevision !== undefined && revision !== expectedRevision) {
        throw new PinConflictError(
          `"${name}" is at revision ${revision}, not ${expectedRevision}. Look at the current pin and decide again.`,
        );
      }
      if (!manifest && history.stack.length === 0) {
        throw new PinConflictError(
          `Nothing is pinned under "${name}", so there is nothing to roll back. Check the name.`,
        );
      }
      const event = { type: manifest ? "pin.set" : "pin.rolledBack", at: this.#store.now(), data };
      if (
        (await this.#store.append({ stream: PREFIX + name, expectedTip: revision, events: [event] })) === "appended"
      ) {
        history.add(name, [{ ...event, seq: revision + 1 }]);
        return history.entries[revision] as PinEntry;
      }
    }
  }

  async #read(name: string): Promise<number> {
    const history = this.#history(name);
    const askedAt = performance.now();
    history.add(name, (await this.#store.read(PREFIX + name, { after: history.entries.length })).events);
    history.readAt = Math.max(history.readAt, askedAt);
    return history.entries.length;
  }

  #history(name: string): PinHistory {
    const history = this.#histories.get(name) ?? new PinHistory();
    this.#histories.set(name, history);
    return history;
  }
}
