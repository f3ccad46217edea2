import { LastSeen } from "./last-seen.ts";

/** Past this many distinct actions, the rest share one slot and get no figures of their own. */
export const MAX_LISTED_ACTIONS = 10_000;

/** Numbers the distinct actions of a log, by value, so that figures by action can live in arrays. */
export class ActionTable<A> {
  /** By slot. */
  readonly actions: A[] = [];
  /** The slot of each action on offer in the current row. */
  slots: readonly number[] = [];
  overflowed = false;
  readonly #primitives = new Map<unknown, number>();
  readonly #objects = new Map<unknown, number>();
  readonly #last = new LastSeen<A>();

  offer(actions: readonly A[]): void {
    if (this.#last.matches(actions)) return;
    this.#last.remember(actions);
    this.slots = actions.map((action) => this.slotOf(action));
  }

  slotOf(action: A): number {
    const isObject = typeof action === "object" && action !== null;
    const slots = isObject ? this.#objects : this.#primitives;
    const key = isObject ? JSON.stringify(action, inKeyOrder) : action;
    const slot = slots.get(key);
    if (slot !== undefined) return slot;
    if (this.actions.length === MAX_LISTED_ACTIONS) {
      this.overflowed = true;
      return MAX_LISTED_ACTIONS;
    }
    slots.set(key, this.actions.length);
    return this.actions.push(action) - 1;
  }
}

function inKeyOrder(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return `${value}n`;
  if (value instanceof Map || value instanceof Set) return [...value];
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
