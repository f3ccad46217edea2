/**
 * Appends to decisions' logs. A decision has one queue in a process, so the process never loses a race
 * to itself, and all that waits in the queue goes out as one append.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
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

interface Waiter {
  readonly proposal: Proposal;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

const MAX_GROUP = 1024;
const MAX_ATTEMPTS = 64;
const CACHED_DECISIONS = 1024;

const jitteredBackoff: Backoff = (attempt) => sleep(Math.random() * Math.min(2 ** attempt, 32));

export class VoteWriter {
  readonly #log: VoteLog;
  readonly #rules: AdmissionRules;
  readonly #backoff: Backoff;
  readonly #queues = new Map<string, Waiter[]>();
  readonly #states: LRUCache<string, StreamState>;

  constructor(log: VoteLog, rules: AdmissionRules, cachedViewers: number, backoff: Backoff = jitteredBackoff) {
    this.#log = log;
    this.#rules = rules;
    this.#backoff = backoff;
    this.#states = new LRUCache({
      max: CACHED_DECISIONS,
      maxSize: cachedViewers,
      // The ceiling keeps a huge decision cached, where the cache would turn it away and every vote would reread it.
      sizeCalculation: (state) => Math.min(1 + state.counts.size, Math.ceil(cachedViewers / 2)),
    });
  }

  submit(stream: string, proposal: Proposal): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const waiter = { proposal, resolve, reject };
      const queue = this.#queues.get(stream);
      if (queue) queue.push(waiter);
      else void this.#serve(stream, [waiter]);
    });
  }

  /** Waits a microtask where `GroupCommit` waits a turn of the event loop, since the store below waits one already. */
  async #serve(stream: string, queue: Waiter[]): Promise<void> {
    this.#queues.set(stream, queue);
    await undefined;
    while (queue.length > 0) {
      const group = queue.splice(0, MAX_GROUP);
      try {
        const answers = await this.#commit(
          stream,
          group.map(({ proposal }) => proposal),
        );
        for (const [i, { resolve }] of group.entries()) resolve(answers[i] as Answer);
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    this.#queues.delete(stream);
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
