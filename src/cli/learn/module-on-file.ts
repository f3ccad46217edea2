import type { Choice, Context, Draw, Policy } from "../../learning/index.ts";
import { isNumeral } from "../logs/cells.ts";

/**
 * A user's own policy, as a file's rows ask it.
 *
 * A file does not say whether its action 3 was a number or a name to the code that chose it. A policy that answers
 * with the other kind is asked again with that kind, and offered it from then on.
 *
 * It gets a copy of the actions, since the rows share a frozen array, over which `map` takes twice as long.
 */
export function moduleOnFile(policy: Policy<unknown>): Policy<unknown> {
  let prefersOther = false;
  let shared: readonly unknown[] | undefined;
  let same: unknown[];
  let other: unknown[] | undefined;

  function select(context: Context, actions: readonly unknown[], draw?: Draw): Choice<unknown> {
    if (actions !== shared) {
      shared = actions;
      same = [...actions];
      other = otherKind(actions);
    }
    if (!other || !prefersOther) {
      const choice = policy.select(context, same.slice(), draw);
      if (!other || typeof choice?.action === typeof same[0]) return choice;
      prefersOther = true;
    }
    const choice = policy.select(context, other.slice(), draw);
    const place = other.indexOf(choice?.action);
    if (place < 0) return choice;
    return { action: same[place], propensity: choice.propensity, probabilities: choice.probabilities };
  }

  const { id, version, trainedUntil } = policy;
  return { id, version, trainedUntil, trainedOn: policy.trainedOn?.bind(policy), select };
}

function otherKind(actions: readonly unknown[]): unknown[] | undefined {
  if (actions.every(isNumeral)) return actions.map(Number);
  return actions.every(Number.isFinite) ? actions.map(String) : undefined;
}
