/** A row's action, its alternatives and their odds, checked against each other. */

import { choiceProblem, InvalidInputError, propensityProblem, type Step, show } from "../../learning/index.ts";
import { type CellReader, cellReader } from "./cell-reader.ts";
import { labelOf, listCell, nameCell, nameIn, numberCell } from "./cells.ts";
import type { Column, Layout } from "./columns.ts";
import type { Notation } from "./numbers.ts";
import type { Row } from "./rows.ts";
import type { StatedOdds } from "./stated-odds.ts";

export type LoggedChoice = Pick<Step<unknown>, "actions" | "action" | "propensity" | "probabilities">;
type OddsReader = (row: Row, actions: readonly unknown[]) => readonly number[] | undefined;

const NO_ACTIONS: readonly unknown[] = Object.freeze([]);

/** `shared` is the actions of every row. Without it each row lists its own. */
export function choiceReader(
  layout: Layout,
  shared: readonly unknown[] | undefined,
  notation: Notation,
): (row: Row) => LoggedChoice {
  const readPropensity = cellReader(layout.propensity, (cell: unknown) => numberCell(cell, notation));
  const readActions = cellReader(layout.actions, listCell);
  const readAction = cellReader(layout.action, nameCell);
  const readOdds = layout.odds && oddsReader(layout.odds, notation);
  const places = new Map<unknown, number>(shared?.map((action: unknown, place: number) => [labelOf(action), place]));
  let checkedOdds: readonly number[] | undefined;

  function placeOf(row: Row, actions: readonly unknown[]): number {
    const cell = row[layout.action.place];
    const exact = shared ? places.get(cell) : actions.indexOf(cell);
    if (exact !== undefined && exact >= 0) return exact;
    const name = readAction(row);
    if (name === undefined) {
      throw new InvalidInputError(
        `the column ${show(layout.action.name)} is empty. Fill it in, or remove the row if it holds totals or notes.`,
      );
    }
    const place = shared
      ? (places.get(name) ?? -1)
      : actions.findIndex((action: unknown) => nameIn(labelOf(action)) === name);
    if (place >= 0 || (!shared && actions.length === 0)) return place;
    throw new InvalidInputError(
      `the action ${show(name)} is not one of ${show(actions)}. Correct it, or add it to them.`,
    );
  }

  return (row: Row): LoggedChoice => {
    const actions = shared ?? readActions(row) ?? NO_ACTIONS;
    const place = placeOf(row, actions);
    const action = place < 0 ? readAction(row) : actions[place];
    const probabilities = readOdds?.(row, actions);
    let propensity = readPropensity(row);
    let problem = propensity === undefined ? undefined : propensityProblem(propensity);
    if (probabilities && !problem) {
      const stated = probabilities[place] as number;
      if (propensity === undefined || (!layout.provenance && isRounded(propensity, stated))) propensity = stated;
      if (probabilities !== checkedOdds || propensity !== stated || !(stated > 0)) {
        problem = choiceProblem(action, actions, stated > 0 ? propensity : undefined, probabilities);
        checkedOdds = probabilities;
      }
    }
    if (problem) throw new InvalidInputError(`${problem}.`);
    return { actions, action, propensity, probabilities };
  };
}

/** A spreadsheet shows a third as 0.333. */
function isRounded(propensity: number, stated: number): boolean {
  return Math.abs(propensity - stated) <= Math.min(0.0005, stated / 20);
}

function oddsReader(odds: StatedOdds, notation: Notation): OddsReader {
  if (odds.kind === "list") return cellReader(odds.column, listCell) as OddsReader;
  if (odds.kind === "columns") {
    const read = (column: Column): CellReader<number | undefined> =>
      cellReader(column, (cell: unknown) => numberCell(cell, notation));
    const readers = new Map([...odds.byAction].map(([action, column]) => [action, read(column)]));
    return (row: Row, actions: readonly unknown[]) =>
      actions.map((action: unknown) => readers.get(labelOf(action))?.(row) ?? 0);
  }
  let lastActions: readonly unknown[] | undefined;
  let probabilities: readonly number[];
  return (_: Row, actions: readonly unknown[]): readonly number[] => {
    if (actions === lastActions) return probabilities;
    const chance = (action: unknown): number =>
      odds.kind === "uniform" ? 1 / actions.length : (odds.byAction.get(labelOf(action)) ?? 0);
    lastActions = actions;
    probabilities = Object.freeze(actions.map(chance));
    return probabilities;
  };
}
