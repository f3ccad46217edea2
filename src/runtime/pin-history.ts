/**
 * A name's pin history is a stream of `pin.set` and `pin.rolledBack`, which together act on a stack.
 *
 * A manifest may be megabytes and a history years long, so the stack is worked out from where the rollbacks
 * stand, and a manifest is read only when it is asked for.
 */

import type { EventStore, StoredEvent } from "../log/store.ts";
import type { PinEntry } from "./api.ts";
import { decode } from "./codec.ts";

export const PIN_PREFIX = "pin/";

/** Past this age a history is read again in the background, and past twice this age it is not served. */
const REFRESH_MS = 400;

export interface Served {
  readonly revision: number;
  readonly manifest: object | undefined;
}

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

function fieldsOf({ data }: StoredEvent): { manifest?: object; by?: string } {
  return decode(data);
}

export class PinHistory {
  readonly stream: string;
  readonly #name: string;
  readonly #store: EventStore;
  /** For each revision from 0, the revision that pinned what it serves, or 0 for nothing. */
  readonly #sources: number[] = [0];
  readonly #stack: number[] = [];
  /** By the revision that pinned them. One stays the same object for as long as anyone holds it. */
  readonly #manifests = new Map<number, WeakRef<object> | Promise<object>>();
  #served: Served = { revision: 0, manifest: undefined };
  #readAt: number = Number.NEGATIVE_INFINITY;
  #refreshing: Promise<Served> | undefined;

  constructor(store: EventStore, name: string) {
    this.stream = PIN_PREFIX + name;
    this.#name = name;
    this.#store = store;
  }

  /** What is served now, at once if it was read a moment ago. */
  current(): Served | Promise<Served> {
    const age = performance.now() - this.#readAt;
    if (age < REFRESH_MS) return this.#served;
    if (!this.#refreshing) {
      this.#refreshing = this.refresh().finally(() => {
        this.#refreshing = undefined;
      });
      // Whoever needs the answer hears of a failure. A refresh in the background is simply tried again.
      this.#refreshing.catch(() => {});
    }
    return age < 2 * REFRESH_MS ? this.#served : this.#refreshing;
  }

  async refresh(): Promise<Served> {
    const askedAt = performance.now();
    const revision = await this.#catchUp();
    const manifest = await this.manifestAt(revision);
    if (revision > this.#served.revision) this.#served = { revision, manifest };
    this.#readAt = Math.max(this.#readAt, askedAt);
    return this.#served;
  }

  async manifestAt(revision: number): Promise<object | undefined> {
    if (revision >= this.#sources.length) await this.#catchUp();
    const source = this.#sources[revision];
    if (!source) return undefined;
    const known = this.#manifests.get(source);
    return (known instanceof WeakRef ? known.deref() : known) ?? this.#load(source);
  }

  /** The `last` few entries, oldest first. */
  async entries(last: number = Number.POSITIVE_INFINITY): Promise<PinEntry[]> {
    const tip = await this.#catchUp();
    const entries: PinEntry[] = [];
    for (let revision = Math.max(0, tip - Math.floor(last)) + 1; revision <= tip; revision++) {
      const event = await this.#event(revision);
      const { manifest = await this.manifestAt(revision), by } = fieldsOf(event);
      const action = event.type === "pin.set" ? "pin" : "rollback";
      entries.push({ name: this.#name, revision, action, manifest, at: event.at, by });
    }
    return entries;
  }

  /** Returns the latest revision. */
  async #catchUp(): Promise<number> {
    const after = this.#sources.length - 1;
    const { tip, events } = await this.#store.read(this.stream, { after, types: ["pin.rolledBack"] });
    const rollbacks = new Set(events.map(({ seq }) => seq));
    for (let revision = this.#sources.length; revision <= tip; revision++) {
      if (rollbacks.has(revision)) this.#stack.pop();
      else this.#stack.push(revision);
      this.#sources.push(this.#stack.at(-1) ?? 0);
    }
    return tip;
  }

  async #event(revision: number): Promise<StoredEvent> {
    return (await this.#store.read(this.stream, { after: revision - 1, limit: 1 })).events[0] as StoredEvent;
  }

  #load(source: number): Promise<object> {
    const loading = this.#event(source).then((event) => deepFreeze(fieldsOf(event).manifest as object));
    this.#manifests.set(source, loading);
    loading.then(
      (manifest) => this.#manifests.set(source, new WeakRef(manifest)),
      () => this.#manifests.delete(source),
    );
    return loading;
  }
}
