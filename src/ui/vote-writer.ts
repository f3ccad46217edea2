/**
 * Appends to decisions' logs. A decision has one queue in a process, so the process never loses a race
 * to itself, and all that waits in the queue goes out as one append.
 */

import { LRUCache } from "lru-cache";
import { GroupCommit } from "../log/group-commit.ts";
import { TurnoverMap } from "../log/turnover-map.ts";
import { type Backoff, type Streak, TurnTaking } from "./turn-taking.ts";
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

export interface CacheLimits {
  readonly cachedDecisions: number;
  readonly cachedViewers: number;
}

interface Queue {
  readonly group: GroupCommit<Proposal, Answer>;
  waiting: number;
}

interface Known {
  readonly state: StreamState;
  readonly streak: Streak;
}

const MAX_ATTEMPTS = 64;

export class VoteWriter {
  readonly #log: VoteLog;
  readonly #rules: AdmissionRules;
  readonly #turns: TurnTaking;
  readonly #queues = new TurnoverMap<string, Queue>();
  readonly #known: LRUCache<string, Known>;

  constructor(log: VoteLog, rules: AdmissionRules, { cachedDecisions, cachedViewers }: CacheLimits, backoff?: Backoff) {
    this.#log = log;
    this.#rules = rules;
    this.#turns = new TurnTaking(log, backoff);
    this.#known = new LRUCache({
      max: cachedDecisions,
      maxSize: cachedViewers,
      // The ceiling keeps a huge decision cached, where the cache would turn it away and every vote would reread it.
      sizeCalculation: ({ state }) => Math.min(1 + state.counts.size + state.repeatsSize, Math.ceil(cachedViewers / 2)),
    });
  }

  submit(stream: string, proposal: Proposal): Promise<Answer> {
    const queue = this.#queues.get(stream) ?? this.#openQueue(stream);
    queue.waiting++;
    return queue.group.submit(proposal);
  }

  #openQueue(stream: string): Queue {
    const commit = async (proposals: Proposal[]): Promise<Answer[]> => {
      try {
        return await this.#commit(stream, proposals);
      } finally {
        queue.waiting -= proposals.length;
        if (queue.waiting === 0) this.#queues.delete(stream);
      }
    };
    // The store below already waits for a turn of the event loop.
    const queue: Queue = { group: new GroupCommit({ commit, eager: true }), waiting: 0 };
    this.#queues.set(stream, queue);
    return queue;
  }

  async #commit(stream: string, proposals: Proposal[]): Promise<Answer[]> {
    const cached = this.#known.get(stream);
    const { state, streak } = cached ?? { state: emptyState(), streak: { wins: 0, knocksHeard: 0 } };
    try {
      const pause = this.#turns.giveWay(stream, streak);
      if (pause) await pause;
      // A stale state can only lose the race. A settler, though, must learn what others have done.
      let guessing = cached !== undefined && proposals.every(({ type }) => type === "casting");
      for (let attempt = 1; ; attempt++, guessing = false) {
        if (!guessing) await readEntries(this.#log, stream, state.tip, (entry) => evolve(state, entry));
        const { entries, answers } = admit(state, proposals, this.#rules);
        // With no append to prove the state current, a repeated rating may be news after another replica's.
        const stands =
          entries.length > 0
            ? await this.#log.append(stream, state.tip, entries)
            : !guessing || !answers.includes("accepted");
        if (stands) {
          for (const entry of entries) evolve(state, entry);
          streak.wins++;
          return answers.map((admission) => ({ admission, claim: state.claim, settled: state.settled }));
        }
        if (attempt === MAX_ATTEMPTS) return proposals.map(() => ({ admission: "contended" }));
        // The first loss may only mean that the cache was behind, which is no reason to wait.
        if (!guessing) await this.#turns.afterLoss(stream, streak, attempt);
      }
    } finally {
      // The cache measures a value only when it is new to it.
      this.#known.set(stream, { state, streak });
    }
  }
}
