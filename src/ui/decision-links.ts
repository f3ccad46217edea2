import { LRUCache } from "lru-cache";
import type { EventStore, StoredEvent } from "../log/store.ts";
import { InvalidInputError, LimitExceededError } from "../runtime/errors.ts";
import { checkName, checkNumber } from "../runtime/limits.ts";
import type { View } from "../signals/signal.ts";
import { checkToken, checkView, sortedSet } from "./checks.ts";
import { LinkConflictError } from "./errors.ts";
import { fromRecord, toRecord } from "./records.ts";
import type { Audience, Viewer } from "./viewer.ts";

export interface DecisionRef {
  readonly executionId: string;
  readonly decisionId: string;
}

/** Which decisions made one version of an experience. It is plain data. */
export interface DecisionLink {
  readonly tenant: string;
  /** The decision that wrote each node. A node left out earns nothing. */
  readonly nodes: Readonly<Record<string, DecisionRef>>;
  /** Further decisions of the version, which wrote no node of their own. */
  readonly decisions?: readonly DecisionRef[];
}

export interface RegisteredLink {
  /** Every decision of the version, once each. */
  readonly decisions: readonly DecisionRef[];
  /** The values are members of `decisions`. */
  readonly nodes: Pick<ReadonlyMap<string, DecisionRef>, "get" | "size">;
}

/** The ids of the nodes that the host's own compile shows to this viewer. */
export type VisibleTo = (
  viewer: Viewer,
  audience: Audience | undefined,
  view: View,
) => Iterable<string> | PromiseLike<Iterable<string>>;

export interface DecisionLinksOptions {
  readonly store: EventStore;
  /** `"everyone"` says that no node is hidden from any viewer of its tenant. */
  readonly visibleTo: VisibleTo | "everyone";
  /** Keeps these links apart from another pipeline's in the same store. Default "default". */
  readonly namespace?: string;
}

/** Sorted, so that equal links are equal text. A node names its decision by its place. */
interface StoredLink {
  readonly decisions: readonly DecisionRef[];
  readonly nodes: readonly (readonly [node: string, decision: number])[];
}

const MAX_LINK_SIZE = 10_000;
const CACHED_NODES = 100_000;

export function decisionKey(ref: DecisionRef): string {
  checkName("A decision's executionId", ref?.executionId);
  checkName("A decision's decisionId", ref.decisionId);
  return JSON.stringify([ref.executionId, ref.decisionId]);
}

/** Maps a tenant's version of an experience to the decisions that made it. A link never changes. */
export class DecisionLinks {
  readonly #store: EventStore;
  readonly #prefix: string;
  readonly #visibleTo: VisibleTo | "everyone";
  readonly #cache = new LRUCache<string, RegisteredLink>({
    max: 10_000,
    maxSize: CACHED_NODES,
    sizeCalculation: (link) => link.nodes.size + link.decisions.length,
  });

  constructor(options: DecisionLinksOptions) {
    if (!options?.store || (options.visibleTo !== "everyone" && typeof options.visibleTo !== "function")) {
      throw new InvalidInputError('DecisionLinks needs { store: loom.store, visibleTo }: a function, or "everyone".');
    }
    const { namespace = "default" } = options;
    checkToken("namespace", namespace);
    this.#prefix = `link/${namespace}/`;
    this.#store = options.store;
    this.#visibleTo = options.visibleTo;
  }

  /** Resolves once the link is durable. The same link may be registered again; another is a `LinkConflictError`. */
  async register(experienceId: string, versionHash: string, link: DecisionLink): Promise<void> {
    const view = { experienceId, versionHash };
    checkView(view);
    checkName("A link's tenant", link?.tenant);
    const stream = this.#streamOf(link.tenant, view);
    const stored = normalize(link);
    const record = toRecord("link.registered", this.#store.now(), stored);
    let first = await this.#read(stream);
    if (!first && (await this.#store.append({ stream, expectedTip: 0, events: [record] })) === "conflict") {
      first = await this.#read(stream);
    }
    if (first && first.data !== record.data) throw new LinkConflictError(view);
    this.#cache.set(stream, expand(stored));
  }

  /** Undefined alike for another tenant's view and for one that nobody registered. */
  async find({ tenant }: Pick<Viewer, "tenant">, view: View): Promise<RegisteredLink | undefined> {
    const stream = this.#streamOf(tenant, view);
    const cached = this.#cache.get(stream);
    if (cached) return cached;
    const record = await this.#read(stream);
    if (!record) return undefined;
    const link = expand(fromRecord(record));
    this.#cache.set(stream, link);
    return link;
  }

  /** The nodes that this viewer may see, or undefined when nothing is hidden. */
  async visibleNodes(viewer: Viewer, audience: Audience | undefined, view: View): Promise<Set<string> | undefined> {
    if (this.#visibleTo === "everyone") return undefined;
    return new Set(await this.#visibleTo(viewer, audience, view));
  }

  /** Each decision that was first linked at least `olderThan` milliseconds ago, for `settleRewards`. */
  async *decisions({ olderThan }: { readonly olderThan: number }): AsyncGenerator<DecisionRef> {
    checkNumber("olderThan", olderThan);
    const cutoff = this.#store.now() - olderThan;
    const given = new Set<string>();
    for await (const page of this.#store.scan({ prefix: this.#prefix })) {
      for (const record of page.flatMap(({ events }) => events.filter(({ at }) => at <= cutoff))) {
        for (const ref of fromRecord<StoredLink>(record).decisions) {
          if (given.size < given.add(decisionKey(ref)).size) yield ref;
        }
      }
    }
  }

  async #read(stream: string): Promise<StoredEvent | undefined> {
    return (await this.#store.read(stream)).events[0];
  }

  #streamOf(tenant: string, { experienceId, versionHash }: View): string {
    return `${this.#prefix}${experienceId}/${versionHash}/${tenant}`;
  }
}

function normalize(link: DecisionLink): StoredLink {
  const nodes = Object.entries(link.nodes ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  for (const [node] of nodes) checkToken("A node's id", node);
  const keys = sortedSet([...nodes.map(([, ref]) => ref), ...(link.decisions ?? [])].map(decisionKey));
  if (keys.length === 0) throw new InvalidInputError("A link needs a decision. Give it nodes or decisions.");
  if (Math.max(nodes.length, keys.length) > MAX_LINK_SIZE) {
    throw new LimitExceededError(`A link may have ${MAX_LINK_SIZE} nodes or decisions. Split the experience.`);
  }
  const places = new Map(keys.map((key, place) => [key, place]));
  return {
    decisions: keys.map((key) => {
      const [executionId, decisionId] = JSON.parse(key) as [string, string];
      return { executionId, decisionId };
    }),
    nodes: nodes.map(([node, ref]) => [node, places.get(decisionKey(ref)) as number]),
  };
}

function expand({ decisions, nodes }: StoredLink): RegisteredLink {
  return { decisions, nodes: new Map(nodes.map(([node, place]) => [node, decisions[place] as DecisionRef])) };
}
