/** Which column plays which part. A flag names it, and otherwise the column of the part's own name does. */

import { InvalidInputError, show } from "../../learning/index.ts";
import { FORMAT_COLUMN } from "./export-format.ts";
import type { LogFlags } from "./log-flags.ts";
import { foldName } from "./rows.ts";
import { parseOdds, type StatedOdds } from "./stated-odds.ts";

/** A column with no name, or the name that pandas gives its index, is no part of a context. */
const UNNAMED = /^(?:|Unnamed: \d+|__index_level_\d+__)$/;

export interface Column {
  readonly name: string;
  readonly place: number;
}

/** The columns that only an export has. In anyone else's file these names mean something else. */
export type Provenance = Readonly<
  Record<"format" | "executionId" | "decisionId" | "policyId" | "policyVersion", Column>
>;

export interface Layout {
  readonly action: Column;
  readonly reward: Column;
  readonly propensity?: Column;
  readonly unit?: Column;
  readonly time?: Column;
  readonly decision?: Column;
  /** Lists each row's own actions. */
  readonly actions?: Column;
  readonly odds?: StatedOdds;
  readonly context: readonly Column[];
  readonly provenance?: Provenance;
  /** The places of all the columns that play a part or that a flag names. */
  readonly taken: readonly number[];
}

export function layoutOf(path: string, names: readonly string[], flags: LogFlags): Layout {
  const taken = new Map<number, string>();

  function take(part: string, column: Column | undefined): Column | undefined {
    if (!column) return undefined;
    const other = taken.get(column.place);
    if (other) {
      throw new InvalidInputError(
        `${path}: the column ${show(column.name)} cannot be both the ${other} and the ${part}.`,
      );
    }
    taken.set(column.place, part);
    return column;
  }
  const need = (part: string, name: string): Column => take(part, requireColumn(path, names, name, part)) as Column;
  const named = (part: string, name: string | undefined): Column | undefined =>
    name === undefined ? undefined : need(part, name);
  const usual = (part: string, name: string = part): Column | undefined => {
    const column = findColumn(path, names, name);
    return column && !taken.has(column.place) ? take(part, column) : undefined;
  };

  // What a flag names is taken first, so that `--context unit` frees that column from its usual part.
  const action = need("action", flags.action ?? "action");
  const reward = need("reward", flags.reward ?? "reward");
  const [propensity, time] = [named("propensity", flags.propensity), named("time", flags.time)];
  const context = flags.context?.map((name: string) => ({ ...need("context", name), name }));
  // A unit may also be a field of the context.
  const unit = flags.unit === undefined ? undefined : requireColumn(path, names, flags.unit, "unit");
  if (unit) taken.set(unit.place, "unit");

  const exported = names.includes(FORMAT_COLUMN);
  const odds = parseOdds(flags.probabilities, names, (name: string) => need("probabilities", name));
  const listed = usual("probabilities");
  const parts = {
    action,
    reward,
    propensity: propensity ?? usual("propensity"),
    unit: unit ?? usual("unit"),
    time: time ?? usual("time", "at"),
    decision: flags.decision ? need("decision", "decision") : exported || !context ? usual("decision") : undefined,
    actions: usual("actions"),
    odds: odds ?? (listed && { kind: "list" as const, column: listed }),
    provenance: exported ? provenanceOf(need) : undefined,
  };
  const others = names.filter((name: string, place: number) => !UNNAMED.test(name) && !taken.has(place));
  return {
    ...parts,
    taken: [...taken.keys()],
    context: context ?? others.map((name: string) => exactColumn(path, names, name)),
  };
}

function provenanceOf(need: (part: string, name: string) => Column): Provenance {
  const [format, executionId, decisionId, policyId, policyVersion] = [
    need("format", FORMAT_COLUMN),
    need("execution", "executionId"),
    need("decision's id", "decisionId"),
    need("policy", "policyId"),
    need("policy's version", "policyVersion"),
  ] as const;
  return { format, executionId, decisionId, policyId, policyVersion };
}

export function findColumn(path: string, names: readonly string[], wanted: string): Column | undefined {
  const folded = foldName(wanted);
  const alike = names.filter((name: string) => name !== "" && foldName(name) === folded);
  if (new Set(alike).size > 1) {
    throw new InvalidInputError(
      `${path} has the columns ${show(alike)}, and each could be ${show(wanted)}. Rename one.`,
    );
  }
  return alike[0] === undefined ? undefined : exactColumn(path, names, alike[0]);
}

function exactColumn(path: string, names: readonly string[], name: string): Column {
  const place = names.indexOf(name);
  if (names.includes(name, place + 1))
    throw new InvalidInputError(`${path} has two columns named ${show(name)}. Rename one.`);
  return { name, place };
}

export function requireColumn(path: string, names: readonly string[], name: string, part: string): Column {
  const column = findColumn(path, names, name);
  if (column) return column;
  throw missingColumn(path, names, name, part);
}

export function missingColumn(
  path: string,
  names: readonly string[],
  name: string,
  part: string,
  remedy?: string,
): InvalidInputError {
  const present = names.filter((other: string) => other !== "");
  const list =
    present.slice(0, 20).map(show).join(", ") + (present.length > 20 ? ` and ${present.length - 20} more` : "");
  const flag = /^(action|reward|propensity|unit|time|context|probabilities)$/.test(part)
    ? ` Name one with --${part}.`
    : "";
  return new InvalidInputError(
    `${path} has no column ${show(name)} for the ${part}. Its columns are ${list}.${remedy ?? flag}`,
  );
}
