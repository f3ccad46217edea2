import { LRUCache } from "lru-cache";
import type { Loom } from "../index.ts";
import { addUsage, NO_USAGE, type PendingApproval, pendingApprovals, readRunRecord, readTurns } from "../run/index.ts";
import { tipOf } from "./executions.ts";
import type { Approval, GovernedRun, TurnRow } from "./protocol.ts";

/** A run is folded from its whole record, so that is done again only once its log has grown. */
export class GovernedRuns {
  readonly #kept = new LRUCache<string, { tip: number; run: GovernedRun }>({ max: 8 });

  async read(loom: Loom, id: string): Promise<GovernedRun> {
    const tip = await tipOf(loom, id);
    const kept = this.#kept.get(id);
    const run = kept?.tip === tip ? kept.run : await governedRunOf(loom, id);
    this.#kept.set(id, { tip, run });
    return run;
  }
}

/** One row a turn, and one for a selection whose turn has not ended. */
async function governedRunOf(loom: Loom, id: string): Promise<GovernedRun> {
  const finished = await readTurns(loom, id);
  const run = await readRunRecord(loom, id);
  const selections = run.selections();
  const states = new Map(selections.map((row) => [row.selection_id, row.state]));
  const replaced = new Map(selections.map((row) => [row.replaced_by, row]));
  const records = new Map(run.selectionRecords().map((row) => [row.selection_id, row]));
  const ended = new Set(finished.map(({ selectionId }) => selectionId));
  const open = selections
    .filter((row) => row.state !== "Overruled" && !ended.has(row.selection_id))
    .map((row) => ({ action: row.action, selectionId: row.selection_id }));
  const turns = [...finished, ...open].map(({ selectionId: key, ...turn }): TurnRow => {
    const { fastFailure }: TurnRow = turn;
    const record = key && records.get(key);
    const overruled = key && replaced.get(key);
    const fallback = overruled ? `the fast choice, ${overruled.action}, was overruled` : fastFailure;
    // Until its turn ends, the log has not said why.
    const unexplained = record?.fell_back_to && "the fast selector gave no choice";
    return { ...turn, state: key && states.get(key), record, fallback: fallback ?? unexplained };
  });
  const usage = finished.reduce((sum, turn) => addUsage(sum, turn.usage), NO_USAGE);
  // An approval keeps its turn open, and most runs have no such turn.
  const approvals = open.length > 0 ? await pendingApprovals(loom, { executionId: id }) : [];
  return { turns, usage, approvals: approvals.map(approvalOf) };
}

/** An approver must see the arguments in full, so these are never cut. */
export function approvalOf({ arguments: _, argumentsJson, ...approval }: PendingApproval): Approval {
  return { ...approval, argumentsJson: JSON.stringify(JSON.parse(argumentsJson), undefined, 2) };
}
