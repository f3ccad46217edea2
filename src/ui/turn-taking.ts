/**
 * A replica that is never idle sends each append as the last one returns, so another, which must first
 * read what it missed, would lose every race. The loser therefore knocks, in a stream beside the
 * decision's, and a replica on a winning streak listens there and stands back for a moment.
 */

import { readEntries, type VoteLog } from "./vote-log.ts";

const LOSSES_PER_KNOCK = 8;
const WINS_PER_LISTEN = 16;
const LONGEST_BACKOFF_MS = 32;
/** The loser may be about to read, and must then append. */
const ROUND_TRIPS_TO_WIN = 4;

/** Waits before the next try at a contended log. `attempt` counts the lost ones, from 1. */
export type Backoff = (attempt: number) => Promise<unknown>;

/** One replica's standing on one decision. */
export interface Streak {
  wins: number;
  knocksHeard: number;
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

const jitteredBackoff: Backoff = (attempt) => sleep(Math.random() * Math.min(2 ** attempt, LONGEST_BACKOFF_MS));

export class TurnTaking {
  readonly #log: VoteLog;
  readonly #backoff: Backoff;

  constructor(log: VoteLog, backoff: Backoff = jitteredBackoff) {
    this.#log = log;
    this.#backoff = backoff;
  }

  async afterLoss(stream: string, streak: Streak, attempt: number): Promise<void> {
    streak.wins = 0;
    if (attempt % LOSSES_PER_KNOCK === 0) {
      await this.#listen(stream, streak);
      // A conflict means that another has just knocked, which is as good.
      if (await this.#log.append(knocksOf(stream), streak.knocksHeard, [{ type: "knock", at: Date.now() }])) {
        streak.knocksHeard++;
      }
    }
    await this.#backoff(attempt);
  }

  /** Undefined when it is not yet time to listen. */
  giveWay(stream: string, streak: Streak): Promise<void> | undefined {
    if (streak.wins < WINS_PER_LISTEN) return undefined;
    streak.wins = 0;
    const started = performance.now();
    return this.#listen(stream, streak).then(async (knocked) => {
      if (knocked) await sleep(LONGEST_BACKOFF_MS + ROUND_TRIPS_TO_WIN * (performance.now() - started));
    });
  }

  async #listen(stream: string, streak: Streak): Promise<boolean> {
    const before = streak.knocksHeard;
    await readEntries(this.#log, knocksOf(stream), before, () => streak.knocksHeard++);
    return streak.knocksHeard > before;
  }
}

function knocksOf(stream: string): string {
  return `knocks/${stream}`;
}
