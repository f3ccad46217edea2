/**
 * A log file as trajectories. Unless they are stated, a row's actions are all those in the file, and
 * so cannot be known before its end. Nearly always the first rows show them all, so the file is read
 * once on that guess, and surveyed whole only when the guess fails.
 */

import { InvalidInputError, type Trajectory, type TrajectoryPages } from "../../learning/index.ts";
import { type Column, type Layout, layoutOf, missingColumn } from "./columns.ts";
import { DecisionNames } from "./decision-names.ts";
import { openRows } from "./open-rows.ts";
import { type RowFile, rowError } from "./rows.ts";
import { type RowTrajectory, rowReader, type StepOptions, skipsContext } from "./steps.ts";
import { type Survey, surveyRows } from "./survey.ts";

export interface FileLogOptions extends StepOptions {
  /** Leaves out rows from after this time. */
  readonly until?: number;
  readonly needsPropensity?: boolean;
  /** The reader tells decisions apart, so the file may hold several with none chosen. */
  readonly mixesDecisions?: boolean;
}

export interface FileLog extends TrajectoryPages<unknown> {
  /** How much of the file the latest reading has covered, from 0 to 1. */
  readonly progress: number;
}

/** `use` may be called a second time, so it must read the whole log before it has any effect. */
export async function withFileLog<Result>(
  path: string,
  options: FileLogOptions,
  use: (log: FileLog) => Promise<Result>,
): Promise<Result> {
  const file = await openRows(path, options);
  const first = await surveyRows(file, options, "glance");
  if (first.sample.length === 0)
    throw new InvalidInputError(`${path} has no rows of data. A log has one for each decision.`);
  if (!file.gainsColumns) checkedLayout(file, first, options);
  try {
    return await use(logOf(file, first, options));
  } catch (error) {
    if (first.complete || !(error instanceof InvalidInputError)) throw error;
    const whole = await surveyRows(file, options, "whole");
    if (whole.actions.size === first.actions.size && whole.columns.length === first.columns.length) throw error;
    return use(logOf(file, whole, options));
  }
}

function checkedLayout({ path }: RowFile, { columns }: Survey, options: FileLogOptions): Layout {
  const layout = layoutOf(path, columns, options);
  if (options.needsPropensity && !layout.propensity && !layout.odds) {
    const remedy = " Name one with --propensity, or state the logger's odds with --probabilities.";
    throw missingColumn(path, columns, "propensity", "propensity", remedy);
  }
  if (options.until !== undefined && !layout.time) throw missingColumn(path, columns, "at", "time");
  return layout;
}

function logOf(file: RowFile, survey: Survey, options: FileLogOptions): FileLog {
  const layout = checkedLayout(file, survey, options);
  const read = rowReader(file, survey, layout, options);
  const { until } = options;
  const context = skipsContext(layout, options) ? [] : layout.context;
  const needs = {
    columns: new Set([...layout.taken, ...context.map(({ place }: Column) => place)]),
    // A unit is known by its text.
    time: layout.time?.place === layout.unit?.place ? undefined : layout.time?.place,
  };
  const log = { pages, progress: 0 };

  async function* pages(): AsyncGenerator<Trajectory<unknown>[]> {
    // The last trajectory waits for the next page, where its execution may go on.
    let open: RowTrajectory | undefined;
    const names = new DecisionNames(layout.decision, options);
    for await (const { columns, rows, firstRow, progress } of file.pages(needs)) {
      if (columns.length > survey.columns.length) {
        throw new InvalidInputError(`${file.path} gained a column while it was read. Read a copy of it.`);
      }
      const page: Trajectory<unknown>[] = [];
      let i = 0;
      try {
        for (; i < rows.length; i++) {
          const row = rows[i];
          if (!row || !names.accepts(row)) continue;
          const next = read(row, firstRow + i);
          if (until !== undefined && !((next.steps[0]?.at ?? Number.NaN) <= until)) continue;
          if (layout.provenance && open?.executionId === next.executionId && open.unit === next.unit) {
            open.steps.push(...next.steps);
          } else {
            if (open) page.push(open);
            open = next;
          }
        }
      } catch (error) {
        throw error instanceof InvalidInputError ? rowError(file, firstRow + i, error.message) : error;
      }
      log.progress = progress;
      yield page;
    }
    names.check(file.path, options.mixesDecisions);
    if (open) yield [open];
  }
  return log;
}
