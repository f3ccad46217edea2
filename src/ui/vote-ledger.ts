import { InvalidInputError } from "../runtime/errors.ts";
import type { Signal } from "../signals/signal.ts";
import { checkCount, checkTokens, sortedSet } from "./checks.ts";
import { type DecisionRef, decisionKey } from "./decision-links.ts";
import { type KeyOptions, keyRing } from "./pseudonyms.ts";
import { digest } from "./records.ts";
import type { Backoff } from "./turn-taking.ts";
import { identityOf, type Viewer } from "./viewer.ts";
import { markOf, VoteFold, type VoteSummary } from "./vote-fold.ts";
import {
  type Claim,
  type CloseTerms,
  type Ending,
  type FoldSpec,
  type Mark,
  readEntries,
  type Settled,
  type VoteLog,
} from "./vote-log.ts";
import { type Answer, VoteWriter } from "./vote-writer.ts";

export interface VoteLedgerOptions extends KeyOptions {
  readonly log: VoteLog;
  /** The outcome names that count. A client cannot add to them. */
  readonly outcomes?: readonly string[];
  /** Default 64. */
  readonly maxNodesPerViewer?: number;
  /** Default 128. The last eighth is kept for ratings and outcomes. */
  readonly maxBatchesPerViewer?: number;
  /** Default 100,000. */
  readonly maxViewers?: number;
  /** Default 1,000,000. The last quarter is kept for first votes. */
  readonly maxEntriesPerDecision?: number;
  /** How many decisions' state stays in memory. Default 1,024. */
  readonly cachedDecisions?: number;
  /** How many viewers' counts stay in memory, over all open decisions. Default 600,000. */
  readonly cachedViewers?: number;
  /** Default `Date.now`. */
  readonly clock?: () => number;
  /** Default: a random pause whose ceiling doubles up to 32 ms. */
  readonly backoff?: Backoff;
}

export type VoteResult = Answer["admission"];

export interface Closed {
  /** The first closer's, whoever asked. */
  readonly claim: Claim;
  readonly settled?: Settled;
}

/** Names a fold's outcome names and caps, and nothing else. */
export function specHash({ outcomes, maxNodesPerViewer, maxBatchesPerViewer, maxViewers }: FoldSpec): string {
  return digest(JSON.stringify([outcomes, maxNodesPerViewer, maxBatchesPerViewer, maxViewers])).slice(0, 8);
}

export function voteStream(decision: DecisionRef): string {
  return `votes/${decisionKey(decision)}`;
}

/** One append-only log of votes for each decision. Any number of ledgers can share a durable `VoteLog`. */
export class VoteLedger {
  readonly spec: FoldSpec;
  readonly clock: () => number;
  readonly #log: VoteLog;
  readonly #writer: VoteWriter;

  constructor(options: VoteLedgerOptions) {
    const { log, outcomes = [], clock = Date.now, backoff } = options;
    const { maxNodesPerViewer = 64, maxBatchesPerViewer = 128, maxViewers = 100_000 } = options;
    const { maxEntriesPerDecision = 1_000_000, cachedDecisions = 1024, cachedViewers = 600_000 } = options;
    if (typeof log?.append !== "function" || "executions" in log) {
      throw new InvalidInputError("A VoteLedger needs a VoteLog: { log: eventStoreLineageStore(loom.store) }.");
    }
    checkTokens("the outcomes", outcomes);
    const caps = { maxNodesPerViewer, maxBatchesPerViewer, maxViewers };
    const cache = { cachedDecisions, cachedViewers };
    for (const [name, cap] of Object.entries({ ...caps, ...cache, maxEntriesPerDecision })) checkCount(name, cap);
    this.spec = { outcomes: sortedSet(outcomes), ...caps };
    this.clock = clock;
    this.#log = log;
    const rules = { keys: keyRing(options), maxBatchesPerViewer, maxEntriesPerDecision };
    this.#writer = new VoteWriter(log, rules, cache, backoff);
  }

  /** Appends signals that `SignalIngestor` has vetted. `"accepted"` means durable, and before any claim. */
  async vote(decision: DecisionRef, viewer: Viewer, batchId: string, signals: readonly Signal[]): Promise<VoteResult> {
    const marks = signals.map(markOf).filter((mark): mark is Mark => mark !== undefined);
    const casting = { at: this.clock(), identity: identityOf(viewer), batch: digest(batchId), marks };
    return (await this.#writer.submit(voteStream(decision), { type: "casting", ...casting })).admission;
  }

  /** The votes so far, or for a closed decision the frozen summary, which is the same for every reader. */
  async summary(decision: DecisionRef): Promise<VoteSummary> {
    const stream = voteStream(decision);
    const own = await this.#fold(stream, this.spec);
    const spec = own.claim?.spec ?? this.spec;
    return specHash(spec) === specHash(this.spec) ? own.summary : (await this.#fold(stream, spec)).summary;
  }

  /** Appends a claim, unless there is one. */
  async close(decision: DecisionRef, terms: CloseTerms, at: number = this.clock()): Promise<Closed | "contended"> {
    const proposal: Claim = { type: "claim", at, ...terms, spec: this.spec };
    const { claim, settled } = await this.#writer.submit(voteStream(decision), proposal);
    return claim ? { claim, settled } : "contended";
  }

  /** Records how a closed decision ended, unless that is recorded. False when the log stayed contended. */
  async markSettled(decision: DecisionRef, ending: Ending): Promise<boolean> {
    const proposal: Settled = { type: "settled", at: this.clock(), ...ending };
    return (await this.#writer.submit(voteStream(decision), proposal)).admission !== "contended";
  }

  async #fold(stream: string, spec: FoldSpec): Promise<{ summary: VoteSummary; claim?: Claim }> {
    const fold = new VoteFold(spec);
    let claim: Claim | undefined;
    await readEntries(this.#log, stream, 0, (entry) => {
      if (entry.type === "claim") claim ??= entry;
      fold.add(entry);
    });
    return { summary: fold.summary(), claim };
  }
}
