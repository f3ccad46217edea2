/** The governor is the host's code. It alone says what may be done, who may approve, and when a case is complete. */

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Context, Principal } from "../runtime/events.ts";
import type { CatalogueEntryStatus } from "./record/entities.ts";
import type { SelectionId } from "./record/ids.ts";

export interface Action {
  readonly name: string;
  readonly description: string;
  /** Any Standard Schema. An action without one takes no arguments, and none are generated. */
  readonly schema?: StandardSchemaV1;
  readonly status: CatalogueEntryStatus;
}

export interface Frontier<A extends Action = Action> {
  readonly id: string;
  /** A whole number that changes whenever the case does. */
  readonly revision: number;
  readonly complete: boolean;
  readonly actions: readonly A[];
  /** The facts of the case that selectors and argument generators may see, as plain JSON. */
  readonly context?: Context;
}

type ArgumentsOf<A extends Action> = "schema" extends keyof A
  ? A["schema"] extends undefined
    ? undefined
    : StandardSchemaV1.InferOutput<NonNullable<A["schema"]>>
  : undefined;

/** One selected action. Its `arguments` are what its schema gave, and narrow with `action`. */
export type Proposal<A extends Action = Action> = A extends Action
  ? { readonly selectionId: SelectionId; readonly action: A["name"]; readonly arguments: ArgumentsOf<A> }
  : never;

export interface EffectAttempt {
  /** The revision that was just checked. Make the write conditional on it to close the last gap. */
  readonly revision: number;
  /** The same for every attempt at this effect, and for no other effect. */
  readonly idempotencyKey: string;
  readonly signal: AbortSignal;
}

export interface Governor<A extends Action = Action> {
  frontier(): Frontier<A> | PromiseLike<Frontier<A>>;
  /** Asked of every approval and denial. `sender` is undefined for the host, and only `true` grants. */
  mayApprove(sender: Principal | undefined, proposal: Proposal<A>): boolean | PromiseLike<boolean>;
  execute(proposal: Proposal<A>, attempt: EffectAttempt): unknown;
}

/** Returns its argument, having inferred each proposal's type from the actions that `frontier` lists. */
export function defineGovernor<const A extends Action>(governor: Governor<A>): Governor<A> {
  return governor;
}
