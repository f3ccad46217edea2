/** `--probabilities`: the logger's whole distribution, which makes an interval narrower than a propensity alone. */

import { InvalidInputError, probabilitiesProblem, show } from "../../learning/index.ts";
import type { Column } from "./columns.ts";

export type StatedOdds =
  | { readonly kind: "uniform" }
  | { readonly kind: "constant"; readonly byAction: ReadonlyMap<string, number> }
  | { readonly kind: "columns"; readonly byAction: ReadonlyMap<string, Column> }
  | { readonly kind: "list"; readonly column: Column };

export function parseOdds(
  spec: string | undefined,
  names: readonly string[],
  column: (name: string) => Column,
): StatedOdds | undefined {
  if (spec === undefined) return undefined;
  if (spec === "uniform") return { kind: "uniform" };
  if (spec.includes("=")) return { kind: "constant", byAction: constantOdds(spec) };
  if (!spec.endsWith("*")) return { kind: "list", column: column(spec) };
  const prefix = spec.slice(0, -1).toLowerCase();
  const matching = names.filter((name: string) => name.length > prefix.length && name.toLowerCase().startsWith(prefix));
  if (matching.length === 0) {
    throw new InvalidInputError(
      `--probabilities ${spec} matches no column. It needs one for each action, as ${prefix}small.`,
    );
  }
  return {
    kind: "columns",
    byAction: new Map(matching.map((name: string) => [name.slice(prefix.length), column(name)])),
  };
}

function constantOdds(spec: string): Map<string, number> {
  const odds = new Map<string, number>();
  for (const pair of spec.split(",")) {
    const [, action, top, bottom = "1"] = /^(.+)= *([\d.e-]+)(?:\/(\d+))? *$/.exec(pair) ?? [];
    if (action === undefined) {
      throw new InvalidInputError(`--probabilities has ${show(pair)}. Write each as ACTION=0.25 or ACTION=1/4.`);
    }
    odds.set(action.trim().normalize(), Number(top) / Number(bottom));
  }
  const problem = probabilitiesProblem([...odds.values()], odds.size);
  if (problem) throw new InvalidInputError(`--${problem}. A third is written 1/3.`);
  return odds;
}
