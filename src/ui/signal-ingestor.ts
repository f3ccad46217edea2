import { InvalidInputError } from "../runtime/errors.ts";
import type { Signal, SignalBatch, View } from "../signals/signal.ts";
import { claimedSignalCount, validateSignalBatch } from "../signals/validate.ts";
import type { DecisionLinks, DecisionRef, RegisteredLink } from "./decision-links.ts";
import { EVERY_NODE, type Exposed, type ExposureCheck } from "./exposure.ts";
import { type Audience, identityOf, type Viewer } from "./viewer.ts";
import { type RateOptions, ViewerBudgets } from "./viewer-budget.ts";
import type { VoteLedger, VoteResult } from "./vote-ledger.ts";

/** What ingestion needs of `DecisionLinks`. */
export interface LinkSource extends Pick<DecisionLinks, "visibleNodes"> {
  find(viewer: Viewer, view: View): Promise<RegisteredLink | undefined>;
}

export interface SignalIngestorOptions extends RateOptions {
  readonly links: LinkSource;
  readonly ledger: VoteLedger;
  /** `"client-claimed"` believes the browser about what it showed, and suits only demos and tests. */
  readonly exposure: ExposureCheck | "client-claimed";
  /** Default: the ledger's. */
  readonly clock?: () => number;
}

export interface IngestRequest {
  readonly viewer: Viewer;
  /** The request's body, parsed as JSON. */
  readonly raw: unknown;
  readonly audience?: Audience;
}

type SignalReason = "unknown-node" | "not-restricted" | "unexposed" | "unknown-outcome";

/** Of the whole batch, of the signal at one place in it, or of the vote for one decision. */
export type Rejection =
  | { readonly reason: "rate-limited" | "replayed" | "unknown-view" }
  | { readonly reason: "malformed"; readonly problem: string }
  | { readonly reason: SignalReason; readonly signal: number }
  | { readonly reason: Exclude<VoteResult, "accepted">; readonly decision: DecisionRef };

/** For the server's logs alone. Sent to a client, it would let them probe what exists and what they may see. */
export interface IngestResult {
  /** How many signals are durable in some decision's log. */
  readonly accepted: number;
  readonly rejected: readonly Rejection[];
}

/** What the host knows about one viewer and one view. */
interface Evidence {
  readonly link: RegisteredLink;
  readonly visible: ReadonlySet<string> | undefined;
  readonly exposed: Exposed | undefined;
  readonly outcomes: readonly string[];
}

/** Turns an untrusted batch into votes. It checks, in order: cost, shape, view, node, exposure and outcome names. */
export class SignalIngestor {
  readonly #links: LinkSource;
  readonly #ledger: VoteLedger;
  readonly #exposure: ExposureCheck;
  readonly #clock: () => number;
  readonly #budgets: ViewerBudgets;

  constructor(options: SignalIngestorOptions) {
    const { links, ledger, exposure } = options;
    if (exposure !== "client-claimed" && typeof exposure !== "function") {
      throw new InvalidInputError('A SignalIngestor needs exposure: seenLogExposure(seenLog), or "client-claimed".');
    }
    this.#links = links;
    this.#ledger = ledger;
    this.#exposure = exposure === "client-claimed" ? () => EVERY_NODE : exposure;
    this.#clock = options.clock ?? ledger.clock;
    this.#budgets = new ViewerBudgets(options);
  }

  /** Nothing that a client sends makes it throw. It rejects when the store or one of the host's functions fails. */
  async ingest({ viewer, raw, audience }: IngestRequest): Promise<IngestResult> {
    const budget = this.#budgets.charge(identityOf(viewer), claimedSignalCount(raw), this.#clock());
    if (!budget) return refusal({ reason: "rate-limited" });
    const validation = validateSignalBatch(raw);
    if (!validation.ok) return refusal({ reason: "malformed", problem: validation.problem });
    const { batch } = validation;
    if (budget.hasSent(batch.batchId)) return refusal({ reason: "replayed" });
    const { view } = batch;
    const link = await this.#links.find(viewer, view);
    if (!link) return refusal({ reason: "unknown-view" });

    const visible = await this.#links.visibleNodes(viewer, audience, view);
    const exposed = await this.#exposure({ viewer, view, audience });
    const result = await this.#cast(viewer, batch, { link, visible, exposed, outcomes: this.#ledger.spec.outcomes });
    // Only now, because a resend must not be turned away while its votes may still be lost.
    if (result.accepted > 0 && !isContended(result)) budget.remember(batch.batchId);
    return result;
  }

  async #cast(viewer: Viewer, { batchId, signals }: SignalBatch, evidence: Evidence): Promise<IngestResult> {
    const rejected: Rejection[] = [];
    const votes = new Map<DecisionRef, Signal[]>();
    signals.forEach((signal, place) => {
      const credited = creditFor(signal, evidence);
      if (typeof credited === "string") rejected.push({ reason: credited, signal: place });
      else for (const decision of credited) votes.get(decision)?.push(signal) ?? votes.set(decision, [signal]);
    });
    const accepted = new Set<Signal>();
    await Promise.all(
      [...votes].map(async ([decision, vote]) => {
        const result = await this.#ledger.vote(decision, viewer, batchId, vote);
        if (result === "accepted") for (const signal of vote) accepted.add(signal);
        else rejected.push({ reason: result, decision });
      }),
    );
    return { accepted: accepted.size, rejected };
  }
}

/** Whether a vote was left unwritten that a resend could still write. */
export function isContended({ rejected }: IngestResult): boolean {
  return rejected.some(({ reason }) => reason === "contended");
}

function refusal(rejection: Rejection): IngestResult {
  return { accepted: 0, rejected: [rejection] };
}

function creditFor(signal: Signal, evidence: Evidence): readonly DecisionRef[] | SignalReason {
  const { link, visible, exposed, outcomes } = evidence;
  if (signal.kind === "outcome" || signal.node === undefined) {
    if (!exposed) return "unexposed";
    return signal.kind !== "outcome" || outcomes.includes(signal.name) ? link.decisions : "unknown-outcome";
  }
  // From here a hidden node is one that does not exist, or the time that an answer takes would tell them apart.
  const decision = visible && !visible.has(signal.node) ? undefined : link.nodes.get(signal.node);
  if (signal.restricted) {
    if (decision) return "not-restricted";
    return exposed ? link.decisions : "unexposed";
  }
  if (!decision) return "unknown-node";
  return exposed?.has(signal.node) === true ? [decision] : "unexposed";
}
