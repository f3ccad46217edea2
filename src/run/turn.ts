import type { FlowContext, StepAttempt } from "../runtime/flow.ts";
import { addUsage, type LoopStop, loopStop, NO_USAGE, type Usage } from "./budget.ts";
import { Meter } from "./call.ts";
import type { Frontier } from "./governor.ts";
import { TurnJournal } from "./journal.ts";
import type { RunSettings } from "./options.ts";
import type { SelectionId } from "./record/ids.ts";
import type { OfferedAction, PastTurn } from "./situation.ts";

/** How a turn ended, when it did. */
export type Ending = Omit<PastTurn, "turn" | "action">;

/** The selection that a turn goes on with. */
export interface Selected extends Pick<OfferedAction, "name" | "status"> {
  readonly selectionId: SelectionId;
  readonly revision: number;
  /** It is known to take no arguments. */
  readonly bare: boolean;
}

/** How a step's result is stored when attempts before it spent tokens. */
interface Retried<Result> {
  readonly result: Result;
  readonly wasted: Usage;
}

/** What the phases of one turn share. */
export class Turn {
  readonly ctx: FlowContext;
  readonly settings: RunSettings;
  readonly history: readonly PastTurn[];
  readonly journal: TurnJournal;
  readonly #spentBefore: Usage;
  usage: Usage = NO_USAGE;
  /** Schemas cannot be stored, so a step leaves the frontier here for the next. After a replay it is read anew. */
  liveFrontier: Frontier | undefined;

  constructor(ctx: FlowContext, settings: RunSettings, history: readonly PastTurn[], spentBefore: Usage) {
    this.ctx = ctx;
    this.settings = settings;
    this.history = history;
    this.journal = new TurnJournal(ctx);
    this.#spentBefore = spentBefore;
  }

  spend(usage: Usage | undefined): void {
    if (usage) this.usage = addUsage(this.usage, usage);
  }

  /** A step that may call models. What its failed attempts spent is charged here, and the rest by the caller. */
  async meteredStep<Result>(name: string, body: (meter: Meter) => Promise<Result>): Promise<Result> {
    const attempt = async (step: StepAttempt): Promise<Result | Retried<Result>> => {
      const meter = new Meter(step);
      const result = await body(meter);
      const { wasted } = meter;
      return wasted ? { result, wasted } : result;
    };
    const stored = await this.ctx.step(name, attempt, this.settings.reads);
    const { result, wasted } = stored as Partial<Retried<Result>>;
    this.spend(wasted);
    return (wasted ? result : stored) as Result;
  }

  get runUsage(): Usage {
    return addUsage(this.#spentBefore, this.usage);
  }

  get stop(): LoopStop | undefined {
    return loopStop(this.settings.budget.maxInputTokens, this.runUsage);
  }
}
