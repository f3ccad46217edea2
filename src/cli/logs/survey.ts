import { LimitExceededError } from "../../learning/index.ts";
import { nameIn } from "./cells.ts";
import { type Column, findColumn, requireColumn } from "./columns.ts";
import { DecisionNames } from "./decision-names.ts";
import type { LogFlags } from "./log-flags.ts";
import { LOG_LIMITS, type Row, type RowFile, rowError } from "./rows.ts";

const SAMPLE_ROWS = 200;
/** A glance ends at `rows`, or from `cells` on once `quiet` of what it has read has shown nothing new. */
const GLANCE = { rows: 20_000, cells: 50_000, quiet: 0.9 };

/** What must be known of a file before its first row can become a step. */
export interface Survey {
  readonly columns: readonly string[];
  /** The first rows. */
  readonly sample: readonly Row[];
  /** Each action that was taken, and the row where it first was. Empty where the actions are stated. */
  readonly actions: ReadonlyMap<string, number>;
  /** Whether it saw every row. */
  readonly complete: boolean;
}

interface Taken {
  readonly action: Column;
  readonly names: DecisionNames;
}

/** A glance reads only the first rows. */
export async function surveyRows(file: RowFile, flags: LogFlags, extent: "glance" | "whole"): Promise<Survey> {
  const { path } = file;
  const sample: Row[] = [];
  const actions = new Map<string, number>();
  let names: readonly string[] = [];
  let taken: Partial<Taken> | undefined;
  let seen = 0;
  let lastNews = 0;
  const isSettled = (): boolean =>
    seen >= SAMPLE_ROWS && seen * names.length >= GLANCE.cells && seen - lastNews >= GLANCE.quiet * seen;

  for await (const { columns, rows, firstRow } of file.pages()) {
    if (extent === "glance" && (seen >= GLANCE.rows || isSettled()))
      return { columns: names, sample, actions, complete: false };
    if (columns.length !== names.length) [names, lastNews] = [[...columns], seen];
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      if (!row) continue;
      if (seen++ < SAMPLE_ROWS) sample.push(row);
      taken ??= flags.actions || findColumn(path, names, "actions") ? {} : choiceColumns(path, names, flags);
      if (!taken.action || !taken.names?.accepts(row)) continue;
      const action = nameIn(row[taken.action.place]);
      if (action === undefined || actions.has(action)) continue;
      lastNews = seen;
      if (actions.set(action, firstRow + i).size > LOG_LIMITS.actions) throw tooManyActions(file, firstRow + i);
    }
  }
  return { columns: names, sample, actions, complete: true };
}

function choiceColumns(path: string, names: readonly string[], flags: LogFlags): Taken {
  return {
    action: requireColumn(path, names, flags.action ?? "action", "action"),
    names: new DecisionNames(flags.decision && requireColumn(path, names, "decision", "decision"), flags),
  };
}

function tooManyActions(file: RowFile, row: number): LimitExceededError {
  const problem = `there are over ${LOG_LIMITS.actions} actions. Check --action, or list each row's own in a column "actions".`;
  return new LimitExceededError(rowError(file, row, problem).message);
}
