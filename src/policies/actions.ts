import { InvalidInputError, show, sortedJson } from "../learning/index.ts";

/** Something for each action, under the action's name. */
export type ByAction<Value> = Readonly<Record<string, Value>>;

/** An action's name: itself if a string, otherwise its JSON with sorted keys. So 3 and a CSV's "3" are one action. */
export function actionKey(action: unknown): string {
  return typeof action === "object" ? sortedJson(action) : String(action);
}

/** Copies and checks a table, so that changing the original cannot change a policy under the same version. */
export function actionTable<Value, Read>(
  what: string,
  table: ByAction<Value>,
  read: (what: string, value: Value) => Read,
): Map<string, Read> {
  if (Object.prototype.toString.call(table) !== "[object Object]") {
    throw new InvalidInputError(`${what} must be an object with an entry for each action, but is ${show(table)}.`);
  }
  return new Map(Object.entries(table).map(([key, value]) => [key, read(`${what}[${show(key)}]`, value)]));
}

/** Each action's entry. A missing one is more often a misspelling than a wish for some default. */
export function entriesFor<Value>(what: string, table: Map<string, Value>, actions: readonly unknown[]): Value[] {
  return actions.map((action) => {
    const entry = table.get(actionKey(action));
    if (entry !== undefined) return entry;
    throw new InvalidInputError(`${what} name ${show([...table.keys()])}, but not ${show(action)}. Add it.`);
  });
}

/** Where the action that a policy wants stands among those on offer. */
export function placeOf(policyId: string, action: unknown, actions: readonly unknown[]): number {
  const index = actions.includes(action) ? actions.indexOf(action) : actions.map(actionKey).indexOf(actionKey(action));
  if (index >= 0) return index;
  throw new InvalidInputError(
    `Policy "${policyId}" wants ${show(action)}, but the actions are ${show(actions)}. Name one of those.`,
  );
}

export function checkActions(actions: readonly unknown[]): void {
  if (!Array.isArray(actions) || actions.length === 0) {
    throw new InvalidInputError(`A policy needs a list of one or more actions, but got ${show(actions)}.`);
  }
}

const REMEMBERED_SETS = 8;

/** Computes once for each of the last few action sets. Arrays are compared by content, unless frozen and the same. */
export function perActionSet<A, Value>(compute: (actions: readonly A[]) => Value): (actions: readonly A[]) => Value {
  const recent: { actions: readonly A[]; value: Value }[] = [];
  return (actions) => {
    if (recent[0] !== undefined && recent[0].actions === actions) return recent[0].value;
    checkActions(actions);
    for (const known of recent) {
      if (known.actions === actions) return known.value;
      if (known.actions.length !== actions.length || !known.actions.every((a, i) => a === actions[i])) continue;
      if (Object.isFrozen(actions)) known.actions = actions;
      return known.value;
    }
    const value = compute(actions);
    recent.unshift({ actions: Object.isFrozen(actions) ? actions : [...actions], value });
    if (recent.length > REMEMBERED_SETS) recent.pop();
    return value;
  };
}
