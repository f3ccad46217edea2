/** Reduces a decision's log to one bounded vote for each viewer, and pools those. */

import { ENGAGED_BUCKET, type Rating, type Signal } from "../signals/signal.ts";
import type { FoldSpec, Mark, Vote, VoteEntry } from "./vote-log.ts";

/** Means over a group of viewers, each from 0 to 1. They are 0 for an empty group. */
export interface Pool {
  readonly viewers: number;
  /** A viewer's engaged nodes over their exposed nodes. */
  readonly engagement: number;
  /** A viewer's successes over the registered outcomes. Silence is a failure. */
  readonly outcomeRate: number;
}

export interface VoteSummary extends Pool {
  /** Viewers past `maxViewers`, in log order. They count in nothing else. */
  readonly overflowViewers: number;
  /** The mean of each rater's latest rating, scaled to 0 to 1. Absent when nobody rated. */
  readonly rating?: number;
  /** The share of viewers who succeeded, for each registered name. */
  readonly outcomes: Readonly<Record<string, number>>;
  /** The viewers who gave a rating, and the others. */
  readonly raters: Pool;
  readonly nonRaters: Pool;
}

interface Ballot {
  readonly batches: string[];
  /** The exposed nodes, and whether each was engaged with. */
  readonly nodes: Map<string, boolean>;
  readonly outcomes: boolean[];
  rating?: Rating;
}

/** Stands for all of a viewer's restricted nodes. It is no token, so no real node has this id. */
const RESTRICTED_NODE = "(restricted)";

/** Undefined for a signal that can count for nothing. A count is dropped: one click is as good as a hundred. */
export function markOf(signal: Signal): Mark | undefined {
  if (signal.kind === "outcome") return ["outcome", signal.name, signal.success];
  const node = signal.restricted ? RESTRICTED_NODE : signal.node;
  if (signal.kind === "feedback") return node === undefined ? ["rated", signal.rating] : ["rated", signal.rating, node];
  if (signal.kind === "exposure") return ["exposed", node as string];
  return signal.action === "dwell" && signal.bucket < ENGAGED_BUCKET ? undefined : ["engaged", node as string];
}

export class VoteFold {
  readonly #spec: FoldSpec;
  readonly #ballots = new Map<string, Ballot>();
  readonly #overflow = new Set<string>();
  #closed = false;

  constructor(spec: FoldSpec) {
    this.#spec = spec;
  }

  add(entry: VoteEntry): void {
    if (entry.type === "claim") this.#closed = true;
    if (entry.type !== "vote" || this.#closed) return;
    const ballot = this.#ballotOf(entry);
    if (!ballot || ballot.batches.length >= this.#spec.maxBatchesPerViewer) return;
    if (ballot.batches.includes(entry.batch)) return;
    ballot.batches.push(entry.batch);
    for (const mark of entry.marks) this.#apply(ballot, mark);
  }

  summary(): VoteSummary {
    const ballots = [...this.#ballots.values()];
    const raters = ballots.filter((ballot) => ballot.rating !== undefined);
    const nonRaters = ballots.filter((ballot) => ballot.rating === undefined);
    const names = this.#spec.outcomes;
    return {
      ...pool(ballots),
      overflowViewers: this.#overflow.size,
      ...(raters.length > 0 && { rating: mean(raters, ({ rating }) => ((rating as Rating) - 1) / 4) }),
      outcomes: Object.fromEntries(
        names.map((name, i) => [name, mean(ballots, ({ outcomes }) => Number(outcomes[i]))]),
      ),
      raters: pool(raters),
      nonRaters: pool(nonRaters),
    };
  }

  #ballotOf({ viewerKey }: Vote): Ballot | undefined {
    let ballot = this.#ballots.get(viewerKey);
    if (ballot) return ballot;
    if (this.#ballots.size >= this.#spec.maxViewers) {
      this.#overflow.add(viewerKey);
      return undefined;
    }
    ballot = { batches: [], nodes: new Map(), outcomes: this.#spec.outcomes.map(() => false) };
    this.#ballots.set(viewerKey, ballot);
    return ballot;
  }

  #apply(ballot: Ballot, mark: Mark): void {
    const { nodes } = ballot;
    switch (mark[0]) {
      case "exposed":
        if (!nodes.has(mark[1]) && nodes.size < this.#spec.maxNodesPerViewer) nodes.set(mark[1], false);
        break;
      case "engaged":
        if (nodes.has(mark[1])) nodes.set(mark[1], true);
        break;
      case "rated":
        if (mark[2] === undefined || nodes.has(mark[2])) ballot.rating = mark[1];
        break;
      case "outcome": {
        const place = this.#spec.outcomes.indexOf(mark[1]);
        if (place >= 0) ballot.outcomes[place] = mark[2];
      }
    }
  }
}

function pool(ballots: readonly Ballot[]): Pool {
  return {
    viewers: ballots.length,
    engagement: mean(ballots, ({ nodes }) => mean([...nodes.values()], Number)),
    outcomeRate: mean(ballots, ({ outcomes }) => mean(outcomes, Number)),
  };
}

function mean<Item>(items: readonly Item[], term: (item: Item) => number): number {
  return items.length === 0 ? 0 : items.reduce((sum, item) => sum + term(item), 0) / items.length;
}
