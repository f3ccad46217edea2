/** The rules for what may be appended to a decision's log, as pure functions of what it already holds. */

import type { KeyRing } from "./pseudonyms.ts";
import type { Claim, Mark, Settled, Vote, VoteEntry } from "./vote-log.ts";
import { isVerdict, Repeats } from "./vote-repeats.ts";

/** As much of a decision's log as admission needs. */
export interface StreamState {
  tip: number;
  /** How many votes each viewer has appended. */
  readonly counts: Map<string, number>;
  /** For the few viewers past `FREQUENT_VOTES`, and the sum of their sizes. */
  repeats?: Map<string, Repeats>;
  repeatsSize: number;
  keyId?: string;
  claim?: Claim;
  settled?: Settled;
}

/** A vote before its viewer has a pseudonym, which depends on the key that the decision began with. */
export interface Casting {
  readonly type: "casting";
  readonly at: number;
  readonly identity: string;
  readonly batch: string;
  readonly marks: readonly Mark[];
}

export type Proposal = Casting | Claim | Settled;

export type Admission = "accepted" | "closed" | "capacity" | "viewer-capacity" | "unknown-key";

export interface AdmissionRules {
  readonly keys: KeyRing;
  readonly maxBatchesPerViewer: number;
  readonly maxEntriesPerDecision: number;
}

/** The rest of the log is kept for viewers who have not voted yet. */
const OPEN_TO_RETURNING = 0.75;
/** The rest of a viewer's votes are kept for ratings and outcomes. */
const OPEN_TO_ANY_SIGNAL = 7 / 8;
/** Up to here a viewer costs the process only a count. */
const FREQUENT_VOTES = 32;

/** Every field is there from the start, so that the code that reads them meets one shape. */
export function emptyState(): StreamState {
  return {
    tip: 0,
    counts: new Map(),
    repeats: undefined,
    repeatsSize: 0,
    keyId: undefined,
    claim: undefined,
    settled: undefined,
  };
}

export function evolve(state: StreamState, entry: VoteEntry): void {
  state.tip++;
  if (entry.type === "claim") {
    state.claim ??= entry;
    state.counts.clear();
    state.repeats = undefined;
    state.repeatsSize = 0;
  } else if (entry.type === "settled") state.settled ??= entry;
  else if (entry.type === "vote" && !state.claim) count(state, entry);
}

function count(state: StreamState, vote: Vote): void {
  const cast = (state.counts.get(vote.viewerKey) ?? 0) + 1;
  state.keyId ??= vote.keyId;
  state.counts.set(vote.viewerKey, cast);
  if (cast <= FREQUENT_VOTES) return;
  state.repeats ??= new Map();
  const repeats = state.repeats.get(vote.viewerKey) ?? new Repeats();
  const before = repeats.size;
  repeats.add(vote);
  state.repeats.set(vote.viewerKey, repeats);
  state.repeatsSize += repeats.size - before;
}

/** The entries to append and an answer for each proposal. Both hold only if the log is still at `state.tip`. */
export function admit(
  state: Readonly<StreamState>,
  proposals: readonly Proposal[],
  rules: AdmissionRules,
): { entries: VoteEntry[]; answers: Admission[] } {
  // Its counts hold only the votes admitted here, so that a group costs the same however many came before.
  const draft: StreamState = { ...state, counts: new Map(), repeats: undefined };
  const entries: VoteEntry[] = [];
  const answers = proposals.map((proposal): Admission => {
    const entry = entryFor(proposal, draft, state, rules);
    if (typeof entry === "string") return entry;
    entries.push(entry);
    evolve(draft, entry);
    return "accepted";
  });
  return { entries, answers };
}

function entryFor(
  proposal: Proposal,
  draft: StreamState,
  earlier: Readonly<StreamState>,
  { keys, maxBatchesPerViewer, maxEntriesPerDecision }: AdmissionRules,
): VoteEntry | Admission {
  if (proposal.type === "settled") return draft.settled ? "closed" : proposal;
  if (draft.claim) return "closed";
  if (proposal.type === "claim") return proposal;

  const key = draft.keyId === undefined ? keys[0] : keys.find(({ keyId }) => keyId === draft.keyId);
  if (!key) return "unknown-key";
  if (draft.tip >= maxEntriesPerDecision) return "capacity";
  const viewerKey = key.voter(proposal.identity);
  const drafted = draft.counts.get(viewerKey) ?? 0;
  if (drafted === 0 && earlier.repeats?.get(viewerKey)?.covers(proposal.marks)) return "accepted";
  const cast = (earlier.counts.get(viewerKey) ?? 0) + drafted;
  if (cast >= maxBatchesPerViewer) return "viewer-capacity";
  if (cast >= maxBatchesPerViewer * OPEN_TO_ANY_SIGNAL && !proposal.marks.some(isVerdict)) return "viewer-capacity";
  if (cast > 0 && draft.tip >= maxEntriesPerDecision * OPEN_TO_RETURNING) return "viewer-capacity";
  return { type: "vote", at: proposal.at, keyId: key.keyId, viewerKey, batch: proposal.batch, marks: proposal.marks };
}
