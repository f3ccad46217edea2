import type { EventStore, NewEvent } from "../log/store.ts";
import type { Rating } from "../signals/signal.ts";
import { fromRecord, toRecord } from "./records.ts";

/** What the fold needs of a signal. */
export type Mark =
  | readonly ["exposed" | "engaged", node: string]
  | readonly ["rated", rating: Rating, node?: string]
  | readonly ["outcome", name: string, success: boolean];

/** What one batch of one viewer said about one decision. */
export interface Vote {
  readonly type: "vote";
  readonly at: number;
  /** Which pseudonym key made `viewerKey`. All of a decision's votes have the same. */
  readonly keyId: string;
  readonly viewerKey: string;
  /** A digest of the batch's id, so that no text a client chose is stored. */
  readonly batch: string;
  readonly marks: readonly Mark[];
}

/** All that a fold depends on besides the votes. */
export interface FoldSpec {
  readonly outcomes: readonly string[];
  readonly maxNodesPerViewer: number;
  readonly maxBatchesPerViewer: number;
  readonly maxViewers: number;
}

export interface RewardWeights {
  readonly engagement: number;
  readonly rating: number;
  readonly outcome: number;
}

export interface CloseTerms {
  readonly closeId: string;
  readonly rewardId: string;
  /** Absent for a reward function of the host's own. */
  readonly weights?: RewardWeights;
}

/** Closes a decision. Only the votes before the first one count, and they are folded by its `spec`. */
export interface Claim extends CloseTerms {
  readonly type: "claim";
  readonly at: number;
  readonly spec: FoldSpec;
}

export type Ending =
  { readonly status: "recorded"; readonly score: number } | { readonly status: "refused" | "abandoned" };

/** No settler has anything left to do for the decision. */
export type Settled = Ending & { readonly type: "settled"; readonly at: number };

/** A replica asks for a turn at a decision's log. It goes in a stream beside that log. */
export interface Knock {
  readonly type: "knock";
  readonly at: number;
}

export type VoteEntry = Vote | Claim | Settled | Knock;

export interface VoteRange {
  /** How many entries to skip. */
  readonly after?: number;
  readonly limit?: number;
}

/** An append-only list for each decision. Its tip is its length. */
export interface VoteLog {
  /** Appends all of `entries` if the tip is `expectedTip`, and otherwise none. True means durable. */
  append(stream: string, expectedTip: number, entries: readonly VoteEntry[]): Promise<boolean>;
  read(stream: string, range?: VoteRange): Promise<readonly VoteEntry[]>;
}

/** For tests: it serves one process, and forgets everything on exit. */
export class InMemoryVoteLog implements VoteLog {
  readonly #streams = new Map<string, VoteEntry[]>();

  async append(stream: string, expectedTip: number, entries: readonly VoteEntry[]): Promise<boolean> {
    const kept = this.#streams.get(stream) ?? [];
    if (kept.length !== expectedTip) return false;
    for (const entry of entries) kept.push(entry);
    this.#streams.set(stream, kept);
    return true;
  }

  async read(stream: string, { after = 0, limit = Infinity }: VoteRange = {}): Promise<VoteEntry[]> {
    return this.#streams.get(stream)?.slice(after, after + limit) ?? [];
  }
}

/** Keeps the votes in Loom's store, where any number of replicas can share them. */
export function eventStoreLineageStore(store: EventStore): VoteLog {
  return {
    async append(stream: string, expectedTip: number, entries: readonly VoteEntry[]): Promise<boolean> {
      const events = entries.map(toEvent);
      return (await store.append({ stream, expectedTip, events })) === "appended";
    },
    async read(stream: string, range?: VoteRange): Promise<VoteEntry[]> {
      return (await store.read(stream, range)).events.map(toEntry);
    },
  };
}

/** Votes are nearly all of a log, so they are stored without their fields' names. */
type StoredVote = [keyId: string, viewerKey: string, batch: string, marks: readonly string[]];

/** One character and then the node or name. A smaller vote splits fewer of the store's pages. */
function packMark(mark: Mark): string {
  if (mark[0] === "outcome") return (mark[2] ? "+" : "-") + mark[1];
  if (mark[0] === "rated") return mark[1] + (mark[2] ?? "");
  return (mark[0] === "exposed" ? "x" : "e") + mark[1];
}

function unpackMark(packed: string): Mark {
  const [sign, name] = [packed[0], packed.slice(1)];
  if (sign === "+" || sign === "-") return ["outcome", name, sign === "+"];
  if (sign === "x" || sign === "e") return [sign === "x" ? "exposed" : "engaged", name];
  const rating = Number(sign) as Rating;
  return name === "" ? ["rated", rating] : ["rated", rating, name];
}

function toEvent(entry: VoteEntry): NewEvent {
  if (entry.type !== "vote") return toRecord(entry.type, entry.at, entry);
  const stored: StoredVote = [entry.keyId, entry.viewerKey, entry.batch, entry.marks.map(packMark)];
  return toRecord(entry.type, entry.at, stored);
}

function toEntry(event: NewEvent): VoteEntry {
  if (event.type !== "vote") return fromRecord(event);
  const [keyId, viewerKey, batch, marks] = fromRecord<StoredVote>(event);
  return { type: "vote", at: event.at, keyId, viewerKey, batch, marks: marks.map(unpackMark) };
}

const PAGE = 4096;

/** Hands over the entries after `after` a page at a time, so that a long log is never in memory whole. */
export async function readEntries(
  log: VoteLog,
  stream: string,
  after: number,
  take: (entry: VoteEntry) => void,
): Promise<void> {
  for (let skip = after; ; skip += PAGE) {
    const page = await log.read(stream, { after: skip, limit: PAGE });
    for (const entry of page) take(entry);
    if (page.length < PAGE) return;
  }
}
