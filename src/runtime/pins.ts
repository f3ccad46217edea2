import type { EventStore } from "../log/store.ts";
import type { PinEntry, PinOptions } from "./api.ts";
import { checkJsonObject, encode } from "./codec.ts";
import { PinConflictError } from "./errors.ts";
import { checkName, checkNumber } from "./limits.ts";
import { PIN_PREFIX, PinHistory, type Served } from "./pin-history.ts";
import type { History } from "./replay/history.ts";

/** The pins of one store. */
export class Pins {
  readonly #store: EventStore;
  readonly #histories = new Map<string, PinHistory>();

  constructor(store: EventStore) {
    this.#store = store;
  }

  current(name: string): Served | Promise<Served> {
    return this.#history(name).current();
  }

  /** Gives each reading of a pin in a history the manifest that it read, which the log does not repeat. */
  async loadFor({ script }: History): Promise<void> {
    for (const entry of script) {
      if (entry.type !== "pin.read") continue;
      Object.assign(entry, { manifest: await this.#history(entry.name).manifestAt(entry.revision) });
    }
  }

  async list(name: string | undefined, last: number | undefined): Promise<PinEntry[]> {
    if (last !== undefined) checkNumber("last", last, 1);
    if (name !== undefined) checkName("A pin's name", name);
    const names =
      name === undefined ? (await this.#store.names(PIN_PREFIX)).map((each) => each.slice(PIN_PREFIX.length)) : [name];
    const histories = await Promise.all(names.map((each) => this.#history(each).entries(last)));
    return histories.flat().sort((a, b) => (a.name === b.name ? a.revision - b.revision : a.at - b.at));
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
      const before = await history.refresh();
      if (expectedRevision !== undefined && before.revision !== expectedRevision) {
        throw new PinConflictError(
          `"${name}" is at revision ${before.revision}, not ${expectedRevision}. Look at the current pin and decide again.`,
        );
      }
      if (!manifest && !before.manifest) {
        throw new PinConflictError(
          `Nothing is pinned under "${name}", so there is nothing to roll back. Check the name.`,
        );
      }
      const at = this.#store.now();
      const events = [{ type: manifest ? "pin.set" : "pin.rolledBack", at, data }];
      if ((await this.#store.append({ stream: history.stream, expectedTip: before.revision, events })) === "conflict")
        continue;
      // Flows in this process see the change as soon as the caller does.
      await history.refresh();
      const revision = before.revision + 1;
      const action = manifest ? "pin" : "rollback";
      return { name, revision, action, manifest: await history.manifestAt(revision), at, by };
    }
  }

  #history(name: string): PinHistory {
    const history = this.#histories.get(name) ?? new PinHistory(this.#store, name);
    this.#histories.set(name, history);
    return history;
  }
}
