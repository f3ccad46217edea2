import type { Loom } from "../index.ts";
import { addUsage, NO_USAGE, type PendingApproval, readRunRecord, readTurns } from "../run/index.ts";
import type { Approval, GovernedRun, TurnRow } from "./protocol.ts";
import { unmasked } from "./value-text.ts";

/** One row a turn, and one for a selection whose turn has not ended. */
export async function governedRunOf(loom: Loom, id: string): Promise<GovernedRun> {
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
  return { turns, usage: finished.reduce((sum, { usage }) => addUsage(sum, usage), NO_USAGE) };
}

/** An approver must see the arguments in full, so these are never cut. */
export function approvalOf({ arguments: _, argumentsJson, ...approval }: PendingApproval): Approval {
  return { ...approval, argumentsJson: unmasked(JSON.stringify(JSON.parse(argumentsJson), undefined, 2)) };
}
