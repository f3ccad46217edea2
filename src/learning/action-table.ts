import { indexOfAction } from "../runtime/propensity.ts";
import { sortedJson } from "./sorted-json.ts";

/** Past this many distinct actions, the rest share one slot and get no figures of their own. */
export const MAX_LISTED_ACTIONS = 10_000;
/** Up to this many actions, searching them is cheaper than a lookup. */
const FEW = 8;

/** Numbers the distinct actions of a log, by value, so that figures by action can live in arrays. */
export class ActionTable<A> {
  /** By slot. */
  readonly actions: A[] = [];
  /** The slot of each action on offer in the current row. */
  slots: readonly number[] = [];
  overflowed = false;
  readonly #primitives = new Map<unknown, number>();
  readonly #objects = new Map<unknown, number>();
  /** A copy of the actions on offer, and the array that they came in if it is frozen and so cannot change. */
  #offered: A[] = [];
  #frozen: readonly A[] | undefined;
  /** By slot, where that action stood when it was last on offer. */
  readonly #positions: number[] = [];

  offer(actions: readonly A[]): void {
    if (actions === this.#frozen) return;
    this.#frozen = Object.isFrozen(actions) ? actions : undefined;
    if (this.#isOffered(actions)) return;
    this.#offered = Array.from(actions);
    this.slots = this.#offered.map((action) => this.slotOf(action));
    for (let i = actions.length - 1; i >= 0; i--) this.#positions[this.slots[i] as number] = i;
  }

  /** Where `action` stands among those on offer, or -1. */
  indexOf(action: A): number {
    const offered = this.#offered;
    if (offered[0] === action) return 0;
    if (offered.length > FEW) {
      const position = this.#positions[this.#primitives.get(action) ?? 0] as number;
      if (position < offered.length && offered[position] === action) return position;
    }
    return indexOfAction(offered, action);
  }

  slotOf(action: A): number {
    const isObject = typeof action === "object" && action !== null;
    const slots = isObject ? this.#objects : this.#primitives;
    const key = isObject ? sortedJson(action) : action;
    const slot = slots.get(key);
    if (slot !== undefined) return slot;
    if (this.actions.length === MAX_LISTED_ACTIONS) {
      this.overflowed = true;
      return MAX_LISTED_ACTIONS;
    }
    slots.set(key, this.actions.length);
    this.#positions.push(0);
    return this.actions.push(action) - 1;
  }

  #isOffered(actions: readonly A[]): boolean {
    const offered = this.#offered;
    if (offered.length !== actions.length) return false;
    for (let i = 0; i < offered.length; i++) if (offered[i] !== actions[i]) return false;
    return true;
  }
}
