/**
 * Appends to decisions' logs. A decision has one queue in a process, so the process never loses a race
 * to itself, and all that waits in the queue goes out as one append.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { GroupCommit } from "../log/group-commit.ts";
import {
  type Admission,
  type AdmissionRules,
  admit,
  emptyState,
  evolve,
  type Proposal,
  type StreamState,
} from "./vote-admission.ts";
import { type Claim, readEntries, type Settled, type VoteLog } from "./vote-log.ts";

export interface Answer {
  readonly admission: Admission | "contended";
  /** The first of each in the log, after the append. */
  readonly claim?: Claim;
  readonly settled?: Settled;
}

/** Waits before the next try at a contended log. `attempt` counts the lost ones, from 1. */
export type Backoff = (attempt: number) => Promise<unknown>;

interface Queue {
  readonly group: GroupCommit<Proposal, Answer>;
  waiting: number;
}

const MAX_ATTEMPTS = 64;
const CACHED_DECISIONS = 1024;
const CACHED_VIEWERS = 500_000;

const jitteredBackoff: Backoff = (attempt) => sleep(Math.random() * Math.min(2 ** attempt, 32));

export class VoteWriter {
  readonly #log: VoteLog;
  readonly #rules: AdmissionRules;
  readonly #backoff: Backoff;
  readonly #queues = new Map<string, Queue>();
  readonly #states = new LRUCache<string, StreamState>({
    max: CACHED_DECISIONS,
    maxSize: CACHED_VIEWERS,
    // The ceiling keeps a huge decision cached, where the cache would turn it away and every vote would reread it.
    sizeCalculation: (state) => Math.min(1 + state.counts.size, CACHED_VIEWERS / 4),
  });

  constructor(log: VoteLog, rules: AdmissionRules, backoff: Backoff = jitteredBackoff) {
    this.#log = log;
    this.#rules = rules;
    this.#backoff = backoff;
  }

  async submit(stream: string, proposal: Proposal): Promise<Answer> {
    let queue = this.#queues.get(stream);
    if (!queue) {
      queue = { group: new GroupCommit({ commit: (proposals) => this.#commit(stream, proposals) }), waiting: 0 };
      this.#queues.set(stream, queue);
    }
    queue.waiting++;
    try {
      return await queue.group.submit(proposal);
    } finally {
      if (--queue.waiting === 0) this.#queues.delete(stream);
    }
  }

  async #commit(stream: string, proposals: Proposal[]): Promise<Answer[]> {
    const cached = this.#states.get(stream);
    const state = cached ?? emptyState();
    try {
      // A stale state can only lose the race. A settler, though, must learn what others have done.
      let current = cached !== undefined && proposals.every(({ type }) => type === "casting");
      for (let attempt = 1; ; attempt++) {
        if (!current) await readEntries(this.#log, stream, state.tip, (entry) => evolve(state, entry));
        const { entries, answers } = admit(state, proposals, this.#rules);
        if (entries.length === 0 || (await this.#log.append(stream, state.tip, entries))) {
          for (const entry of entries) evolve(state, entry);
          return answers.map((admission) => ({ admission, claim: state.claim, settled: state.settled }));
        }
        if (attempt === MAX_ATTEMPTS) return proposals.map(() => ({ admission: "contended" }));
        // The first loss may only mean that the cache was behind, which is no reason to wait.
        if (!current) await this.#backoff(attempt);
        current = false;
      }
    } finally {
      // The cache measures a value only when it is new to it.
      this.#states.set(stream, { ...state });
    }
  }
}
