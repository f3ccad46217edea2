import { checkNumber, type Policy } from "../learning/index.ts";
import { actionKey, actionTable, type ByAction } from "./actions.ts";
import { certain, contextFree, greatest } from "./distribution.ts";
import { checkFinite, type Identity, identityOf } from "./options.ts";

export interface ActionTally {
  /** How many rewards the action has had. */
  readonly count: number;
  /** Their mean. */
  readonly mean: number;
}

export interface Ucb1Options extends Identity {
  /** An action that is left out has not been tried, and so comes first. */
  readonly tallies?: ByAction<ActionTally>;
  /** Multiplies the bonus `sqrt(ln(total count) / count)`. The default, √2, suits rewards from 0 to 1. */
  readonly exploration?: number;
}

/** The action with the highest upper confidence bound. Its propensity is 1, so its log can evaluate no other policy. */
export function ucb1<A = string>(options: Ucb1Options): Policy<A> {
  const { exploration = Math.SQRT2, tallies: given = {}, ...rest } = options ?? {};
  const identity = identityOf("ucb1", rest);
  checkNumber("exploration", exploration);
  const tallies = actionTable("tallies", given, (what, tally): ActionTally => {
    checkNumber(`${what}.count`, tally?.count);
    if (tally.count > 0) checkFinite(`${what}.mean`, tally.mean);
    return { ...tally };
  });

  const select = contextFree<A>((actions) => {
    const offered = actions.map((action) => tallies.get(actionKey(action)) ?? { count: 0, mean: 0 });
    const total = offered.reduce((sum, { count }) => sum + count, 0);
    const bounds = offered.map(({ count, mean }) =>
      count === 0 ? Number.POSITIVE_INFINITY : mean + exploration * Math.sqrt(Math.log(Math.max(1, total)) / count),
    );
    return certain(bounds.indexOf(greatest(bounds)), actions.length);
  });
  return Object.freeze({ ...identity, select });
}
