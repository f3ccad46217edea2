import { InvalidInputError, show } from "../../learning/index.ts";
import { isNumeral } from "./cells.ts";
import type { Layout } from "./columns.ts";
import type { LogFlags } from "./log-flags.ts";
import { type RowFile, rowError } from "./rows.ts";
import type { Survey } from "./survey.ts";

const TOTAL = /^(?:grand |sub-?)?(?:totals?|sum|average):?$/i;

/** The actions that every row could take, or undefined where each row lists its own. */
export function actionSetOf(
  file: RowFile,
  survey: Survey,
  layout: Layout,
  flags: LogFlags,
): readonly unknown[] | undefined {
  const names = namesOf(file, survey, layout, flags);
  const typed = survey.sample.every((row) => typeof row[layout.action.place] === "number");
  return names && Object.freeze(typed && names.every(isNumeral) ? names.map(Number) : names);
}

function namesOf(file: RowFile, survey: Survey, layout: Layout, flags: LogFlags): string[] | undefined {
  const { actions: column, odds } = layout;
  if (flags.actions) {
    if (column && survey.sample.some((row) => Array.isArray(row[column.place]) || /^\[/.test(`${row[column.place]}`))) {
      throw new InvalidInputError(
        `${file.path} lists each row's actions in ${show(column.name)}. Leave out --actions.`,
      );
    }
    const actions = flags.actions.map((action: string) => action.normalize());
    const twice = actions.find((action: string, i: number) => actions.indexOf(action) !== i);
    if (twice !== undefined) throw new InvalidInputError(`--actions has ${show(twice)} twice. List each action once.`);
    return actions;
  }
  if (column) return undefined;
  if (odds?.kind === "list") {
    throw new InvalidInputError(
      `${file.path} does not say which action each entry of ${show(odds.column.name)} is for. Give their order with --actions.`,
    );
  }
  if (odds && odds.kind !== "uniform") return [...odds.byAction.keys()];
  checkSpelling(file, survey.actions);
  // Sorted, so that the order of the rows does not change the set.
  const names = [...survey.actions.keys()];
  return names.every(isNumeral) ? names.sort((a: string, b: string) => Number(a) - Number(b)) : names.sort();
}

/** A slip of the keyboard or a row of totals would otherwise become one more action, and change every estimate. */
function checkSpelling(file: RowFile, actions: ReadonlyMap<string, number>): void {
  const spellings = new Map<string, string>();
  for (const [action, row] of actions) {
    if (TOTAL.test(action)) {
      throw rowError(
        file,
        row,
        `${show(action)} looks like a row of totals. Remove it, or list the actions with --actions.`,
      );
    }
    const loose = action
      .normalize("NFKC")
      .toLowerCase()
      .replace(/\p{Cc}|\.0*$/gu, "");
    const other = spellings.get(loose);
    if (other !== undefined) {
      const problem = `the action ${show(action)} is spelled ${show(other)} in ${file.noun} ${actions.get(other)}.`;
      throw rowError(file, row, `${problem} Spell them alike, or list both with --actions.`);
    }
    spellings.set(loose, action);
  }
}
