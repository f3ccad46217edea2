/** What a governed run writes to its execution's log. These shapes are part of the stored format. */

import type { Caller } from "../runtime/access.ts";
import type { Loom } from "../runtime/api.ts";
import { StoreFormatError } from "../runtime/errors.ts";
import type { LoomEvent, Principal } from "../runtime/events.ts";
import type { FlowContext } from "../runtime/flow.ts";
import { NO_USAGE, type Usage } from "./budget.ts";
import { defined } from "./defined.ts";
import type { CommandResult, RunCommand } from "./record/commands.ts";
import type { SelectionId } from "./record/ids.ts";
import { type PackedCommand, pack, packId, unpack } from "./record/packed-command.ts";
import { RunMachine } from "./record/run-machine.ts";
import { RunRecord } from "./record/run-record.ts";
import type { PastTurn } from "./situation.ts";

const NOTE = "governed-run";
const FORMAT = 1;

/** Whether an event is one of those from which `readRunRecord` and `readTurns` are folded. */
export function isRunRecord(event: LoomEvent): boolean {
  return event.type === "note.recorded" && event.name === NOTE;
}

export interface TurnSummary extends Omit<PastTurn, "arguments" | "result"> {
  readonly selectionId?: SelectionId;
  /** What `recordOutcome` and `fork` call this turn's choice. */
  readonly decisionId?: string;
  readonly confidence?: number;
  /** Why a hybrid's fast selector gave no choice. */
  readonly fastFailure?: string;
  /** Of selecting and writing arguments together. */
  readonly usage: Usage;
}

export interface ApprovalRequest {
  readonly selectionId: SelectionId;
  readonly action: string;
  readonly description: string;
  /** Exactly what will be executed. */
  readonly arguments?: unknown;
  /** JSON of what the schema was given to make `arguments`, and so the place to start an edit. */
  readonly input?: string;
  readonly revision: number;
  readonly requestedAt: number;
  readonly expiresAt?: number;
}

/** The verdicts that close an approval. */
export type Settlement = "approved" | "denied" | "stale" | "timed-out";
/** The verdicts on one answer that leave the approval open. */
export type Rejection = "not-allowed" | "invalid-arguments" | "check-failed";

export interface Verdict {
  readonly selectionId: SelectionId;
  readonly answerId?: string;
  readonly outcome: Settlement | Rejection;
  readonly by?: Principal;
  readonly reason?: string;
  /** The arguments that were approved in place of the proposed ones. */
  readonly edited?: { readonly arguments: unknown };
}

export function settles(outcome: Verdict["outcome"]): outcome is Settlement {
  return outcome === "approved" || outcome === "denied" || outcome === "stale" || outcome === "timed-out";
}

/** A turn's summary as the log holds it, in this order. Null stands for what is absent. */
type PackedSummary = readonly [
  turn: number,
  outcome: TurnSummary["outcome"],
  action: string | null,
  selection: number | null,
  decisionId: string | null,
  confidence: number | null,
  usage: Usage | null,
  reason: string | null,
  fastFailure: string | null,
];

export interface Entry {
  /** What the ids of this turn have in common. */
  readonly stem: string;
  readonly commands?: readonly PackedCommand[];
  readonly request?: ApprovalRequest;
  readonly verdict?: Verdict;
  readonly turn?: PackedSummary;
}

/** One turn's record. No command refers to an earlier turn, so the loop need not keep those in memory. */
export class TurnJournal {
  readonly #ctx: FlowContext;
  readonly #machine = new RunMachine();
  #unwritten: PackedCommand[] = [];
  #stem: string | undefined;
  #ids = 0;

  constructor(ctx: FlowContext) {
    this.#ctx = ctx;
  }

  /** A turn needs up to seven ids, and one draw with a counter for its last digit is much cheaper than seven. */
  newId<Id extends string>(): Id {
    this.#stem ??= this.#ctx.uuid().slice(0, -1);
    return (this.#stem + this.#ids++) as Id;
  }

  execute<Command extends RunCommand>(command: Command): CommandResult<Command["type"]> {
    const result = this.#machine.execute(command);
    if (result.event) this.#unwritten.push(pack(command));
    return result;
  }

  /** Journals the commands so far. Call it before the flow blocks, so that readers see them with that commit. */
  write(entry?: Omit<Entry, "stem" | "commands">): void {
    const stem = this.#stem;
    if (this.#unwritten.length > 0) {
      this.#ctx.note(NOTE, { v: FORMAT, stem, commands: this.#unwritten, ...entry });
      this.#unwritten = [];
    } else if (entry) this.#ctx.note(NOTE, { v: FORMAT, stem, ...entry });
  }

  end(summary: TurnSummary): void {
    const { selectionId, usage } = summary;
    const turn: PackedSummary = [
      summary.turn,
      summary.outcome,
      summary.action ?? null,
      selectionId ? packId(selectionId) : null,
      summary.decisionId ?? null,
      summary.confidence ?? null,
      usage.modelCalls > 0 ? usage : null,
      summary.reason ?? null,
      summary.fastFailure ?? null,
    ];
    this.write({ turn });
  }
}

function unpackSummary(packed: PackedSummary, stem: string): TurnSummary {
  const [turn, outcome, action, selection, decisionId, confidence, usage, reason, fastFailure] = packed;
  return defined({
    turn,
    action: action ?? undefined,
    outcome,
    reason: reason ?? undefined,
    selectionId: selection === null ? undefined : ((stem + selection) as SelectionId),
    decisionId: decisionId ?? undefined,
    confidence: confidence ?? undefined,
    fastFailure: fastFailure ?? undefined,
    usage: usage ?? NO_USAGE,
  });
}

export async function readEntries(loom: Loom, executionId: string, caller?: Caller): Promise<Entry[]> {
  const entries: Entry[] = [];
  const { principal, system } = caller ?? {};
  for await (const page of loom.events({ principal, system, executionId, types: ["note.recorded"] }).pages()) {
    for (const { name, value } of page) {
      if (name !== NOTE) continue;
      const entry = value as Entry & { v?: unknown };
      if (entry?.v !== FORMAT) {
        throw new StoreFormatError(
          `The run record of "${executionId}" has format ${entry?.v}, and this release reads ${FORMAT}. Upgrade Loom.`,
        );
      }
      entries.push(entry);
    }
  }
  return entries;
}

/** The record of an execution's governed runs as far as it is committed, from any process on the store. */
export async function readRunRecord(loom: Loom, executionId: string, caller?: Caller): Promise<RunRecord> {
  const record = new RunRecord();
  for (const { stem, commands = [] } of await readEntries(loom, executionId, caller)) {
    for (const command of commands) record.execute(unpack(command, stem));
  }
  return record;
}

/** How each finished turn ended, oldest first. It is empty for an execution with no governed run. */
export async function readTurns(loom: Loom, executionId: string, caller?: Caller): Promise<TurnSummary[]> {
  return (await readEntries(loom, executionId, caller)).flatMap(({ stem, turn }) =>
    turn ? [unpackSummary(turn, stem)] : [],
  );
}
