import type { FlowContext } from "../runtime/flow.ts";
import { type LoopStop, NO_USAGE, type Usage } from "./budget.ts";
import { unlisted } from "./consult.ts";
import { defined } from "./defined.ts";
import type { Action } from "./governor.ts";
import { type GovernedRunOptions, settingsOf } from "./options.ts";
import { awaitApproval } from "./phases/approval.ts";
import { prepareArguments } from "./phases/arguments.ts";
import { carryOut } from "./phases/effect.ts";
import { type Choice, choose, type Impasse, type Survey, survey } from "./phases/select.ts";
import type { PastTurn } from "./situation.ts";
import { type Ending, Turn } from "./turn.ts";

export type StopReason = { readonly kind: Impasse } | LoopStop;

export interface RunResult {
  readonly reason: StopReason;
  readonly turns: number;
  readonly usage: Usage;
  /** The latest turns, as the next selector would have seen them. */
  readonly history: readonly PastTurn[];
}

/**
 * Runs an agent inside a flow until the governor says that the case is complete, nothing is admissible
 * or a budget is spent. Whatever a selector answers, only an action on the current frontier is executed.
 *
 * @example
 * const desk = defineFlow("desk", (ctx, ticket: string) =>
 *   governedRun(ctx, { governor: governorOf(ticket), selector: reasoningModel(model), arguments: modelArguments(model) }),
 * );
 */
export async function governedRun<A extends Action>(
  ctx: FlowContext,
  options: GovernedRunOptions<A>,
): Promise<RunResult> {
  const settings = settingsOf(options as unknown as GovernedRunOptions);
  let history: readonly PastTurn[] = [];
  let usage = NO_USAGE;
  for (let turns = 0; ; turns++) {
    const turn = new Turn(ctx, settings, history, usage);
    const surveyed = await survey(turn, turns < settings.budget.turns);
    if (typeof surveyed === "string") return { reason: { kind: surveyed }, turns, usage: turn.runUsage, history };

    const choice = await choose(turn, surveyed);
    const { selected, decisionId, served } = choice;
    const ending = await pursue(turn, surveyed, choice);
    const past: PastTurn = defined({ turn: turns + 1, action: selected?.name, ...ending });
    turn.journal.end({
      turn: past.turn,
      action: past.action,
      outcome: past.outcome,
      reason: past.reason,
      selectionId: selected?.selectionId,
      decisionId,
      confidence: served.confidence,
      fastFailure: surveyed.fastFailure,
      usage: turn.usage,
    });

    history = Object.freeze([...history, past].slice(Math.max(0, history.length + 1 - settings.history)));
    usage = turn.runUsage;
    const { stop } = turn;
    if (stop) return { reason: stop, turns: turns + 1, usage, history };
  }
}

async function pursue(turn: Turn, surveyed: Survey, { selected, served }: Choice): Promise<Ending> {
  if (turn.stop) return { outcome: "stopped" };
  if (!selected) return { outcome: "not-in-catalogue", reason: unlisted(served.action) };
  const prepared = await prepareArguments(turn, selected, surveyed.context ?? {});
  if ("outcome" in prepared) return prepared;
  const cleared = selected.status === "Admissible" ? prepared : await awaitApproval(turn, selected, prepared);
  if ("outcome" in cleared) return { arguments: prepared.value, ...cleared };
  return { arguments: cleared.value, ...(await carryOut(turn, selected, cleared)) };
}
