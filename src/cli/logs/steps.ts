import { type Context, InvalidInputError, type Step, type Trajectory } from "../../learning/index.ts";
import { actionSetOf } from "./action-set.ts";
import { cellReader, notationOf } from "./cell-reader.ts";
import { nameCell, numberCell, timeCell } from "./cells.ts";
import { choiceReader, type LoggedChoice } from "./choices.ts";
import type { Layout } from "./columns.ts";
import { contextReader } from "./contexts.ts";
import { checkExportFormat } from "./export-format.ts";
import type { LogFlags } from "./log-flags.ts";
import { type Row, type RowFile, rowError } from "./rows.ts";
import type { Survey } from "./survey.ts";

export interface StepOptions extends LogFlags {
  readonly missingReward?: number;
  /** Nothing will look into a context, so none is built. */
  readonly ignoresContext?: boolean;
}

/** A trajectory of one step, until a later row of the same execution joins it. */
export interface RowTrajectory extends Trajectory<unknown> {
  readonly steps: Step<unknown>[];
}

/** A row that is known by its number. Few are ever named, and naming them all takes a tenth of an evaluation. */
class NumberedRow implements RowTrajectory {
  declare readonly unit: string | undefined;
  declare readonly steps: Step<unknown>[];
  declare private readonly noun: string;
  declare private readonly number: number;

  constructor(noun: string, number: number, unit: string | undefined, step: Step<unknown>) {
    this.noun = noun;
    this.number = number;
    this.unit = unit;
    this.steps = [step];
  }

  get executionId(): string {
    return `${this.noun} ${this.number}`;
  }
}

/** Builds its context when first asked, since a report and most of a trainer's first pass never ask. */
class RowStep implements Step<unknown> {
  declare decisionId: string;
  declare at: number | undefined;
  declare reward: number | undefined;
  declare readonly actions: readonly unknown[];
  declare readonly action: unknown;
  declare readonly propensity: number | undefined;
  declare readonly probabilities: readonly number[] | undefined;
  #context: Context | undefined;
  readonly #row: Row;
  readonly #number: number;
  readonly #read: ContextAt;

  constructor(choice: LoggedChoice, row: Row, number: number, read: ContextAt) {
    this.actions = choice.actions;
    this.action = choice.action;
    this.propensity = choice.propensity;
    this.probabilities = choice.probabilities;
    this.#row = row;
    this.#number = number;
    this.#read = read;
  }

  get context(): Context | undefined {
    this.#context ??= this.#read(this.#row, this.#number);
    return this.#context;
  }
}

type ContextAt = (row: Row, number: number) => Context | undefined;

const UNREAD: Context = Object.freeze({});

/** In an export, some rows may have no context, which a report must tell. */
export function skipsContext({ context, provenance }: Layout, options: StepOptions): boolean {
  return Boolean(options.ignoresContext) && !provenance && context.length > 0;
}

export function rowReader(
  file: RowFile,
  survey: Survey,
  layout: Layout,
  options: StepOptions,
): (row: Row, number: number) => RowTrajectory {
  const { provenance } = layout;
  const notation = notationOf(file, survey, layout, options);
  const readChoice = choiceReader(layout, actionSetOf(file, survey, layout, options), notation);
  const readReward = cellReader(layout.reward, (cell: unknown) => numberCell(cell, notation));
  const readTime = cellReader(layout.time, (cell: unknown) =>
    provenance && typeof cell === "number" ? cell : timeCell(cell),
  );
  const readUnit = cellReader(layout.unit, provenance ? exactText : nameCell);
  const readName = cellReader(layout.decision, nameCell);
  const readContext = skipsContext(layout, options)
    ? (): Context => UNREAD
    : contextReader(file, layout.context, notation);

  function contextAt(row: Row, number: number): Context | undefined {
    try {
      return readContext(row);
    } catch (error) {
      throw error instanceof InvalidInputError ? rowError(file, number, error.message) : error;
    }
  }

  function plain(row: Row, number: number): RowTrajectory {
    const step = new RowStep(readChoice(row), row, number, contextAt);
    step.decisionId = readName(row) ?? options.action ?? "action";
    step.reward = readReward(row) ?? options.missingReward;
    step.at = readTime(row);
    return new NumberedRow(file.noun, number, readUnit(row), step);
  }
  if (!provenance) return plain;

  return (row: Row, number: number): RowTrajectory => {
    checkExportFormat(row[provenance.format.place]);
    const { executionId, unit, steps } = plain(row, number);
    const step = steps[0] as Step<unknown>;
    const id = exactText(row[provenance.policyId.place]);
    const policy = id === undefined ? undefined : { id, version: exactText(row[provenance.policyVersion.place]) ?? "" };
    const decisionId = exactText(row[provenance.decisionId.place]) ?? step.decisionId;
    steps[0] = { ...step, context: readContext(row), decisionId, name: step.decisionId, policy };
    return { executionId: exactText(row[provenance.executionId.place]) ?? executionId, unit, steps };
  };
}

function exactText(cell: unknown): string | undefined {
  return String(cell ?? "") || undefined;
}
