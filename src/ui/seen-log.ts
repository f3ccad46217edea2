import type { EventStore } from "../log/store.ts";
import type { View } from "../signals/signal.ts";
import { checkTokens, checkView, sortedSet } from "./checks.ts";
import { type KeyOptions, type KeyRing, keyRing, type Pseudonyms } from "./pseudonyms.ts";
import { fromRecord, toRecord } from "./records.ts";
import { type Audience, identityOf, type Viewer } from "./viewer.ts";

export interface SeenLogOptions extends KeyOptions {
  readonly store: EventStore;
}

export interface Showing {
  /** The nodes that were served with data. Static nodes need no entry. */
  readonly nodes?: readonly string[];
  readonly audience?: Audience;
}

/** The server's own record of what it served to whom. Each viewer has one stream, named by a pseudonym. */
export class SeenLog {
  readonly #store: EventStore;
  readonly #keys: KeyRing;

  constructor(options: SeenLogOptions) {
    this.#store = options.store;
    this.#keys = keyRing(options);
  }

  /** Resolves once it is durable. Showing the same again writes nothing. */
  async record(viewer: Viewer, view: View, { nodes = [], audience }: Showing = {}): Promise<void> {
    checkView(view);
    checkTokens("the nodes", nodes);
    const stream = streamOf(this.#keys[0], viewer);
    const type = typeOf(view, audience);
    for (;;) {
      const { tip, events } = await this.#store.read(stream, { types: [type] });
      const known = new Set(events.flatMap(fromRecord<string[]>));
      const added = sortedSet(nodes.filter((node) => !known.has(node)));
      if (events.length > 0 && added.length === 0) return;
      const record = toRecord(type, this.#store.now(), added);
      if ((await this.#store.append({ stream, expectedTip: tip, events: [record] })) === "appended") return;
    }
  }

  /** The nodes recorded for this exact version and audience, or undefined if the viewer was never shown it. */
  async seen(viewer: Viewer, view: View, audience?: Audience): Promise<Set<string> | undefined> {
    const types = [typeOf(view, audience)];
    let nodes: Set<string> | undefined;
    for (const key of this.#keys) {
      for (const event of (await this.#store.read(streamOf(key, viewer), { types })).events) {
        nodes ??= new Set();
        for (const node of fromRecord<string[]>(event)) nodes.add(node);
      }
    }
    return nodes;
  }

  /** Deletes all that this viewer was shown, under the current and the previous keys. */
  async erase(viewer: Viewer): Promise<void> {
    for (const key of this.#keys) await this.#store.erase(streamOf(key, viewer));
  }
}

function streamOf(key: Pseudonyms, viewer: Viewer): string {
  return `seen/${key.witness(identityOf(viewer))}`;
}

/** The view is the event's type, so that the store picks it out of a long history and nothing else is read. */
function typeOf({ experienceId, versionHash }: View, audience: Audience | undefined): string {
  return `${experienceId}/${versionHash}${audience === undefined ? "" : `/${JSON.stringify(audience)}`}`;
}
