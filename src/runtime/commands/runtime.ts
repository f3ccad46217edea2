import type { ExecutionRow } from "../../log/execution-index.ts";
import type { EventStore, ReadOptions, StoredEvent } from "../../log/store.ts";
import { type AccessPolicy, authorize, type Caller, identify, type Permission } from "../access.ts";
import { ExecutionNotFoundError } from "../errors.ts";
import type { Principal } from "../events.ts";
import type { FlowRegistry } from "../flow-registry.ts";
import { checkName } from "../limits.ts";
import type { Pins } from "../pins.ts";
import type { Results } from "../results.ts";
import { streamOf, summarize } from "../streams.ts";
import type { Worker } from "../worker/worker.ts";

/** What the commands of one `Loom` share. */
export interface Runtime {
  readonly store: EventStore;
  readonly access: AccessPolicy;
  readonly flows: FlowRegistry;
  readonly pins: Pins;
  readonly results: Results;
  /** Undefined with `worker: false`. */
  readonly worker: Worker | undefined;
}

export interface Opened {
  readonly row: ExecutionRow;
  readonly events: StoredEvent[];
  readonly principal: Principal | undefined;
}

export const NO_EVENTS: ReadOptions = { limit: 0 };

/** Reads an execution on behalf of a caller who has the permission. */
export async function openExecution(
  { store, access }: Runtime,
  id: string,
  permission: Permission,
  caller: Caller | undefined,
  read?: ReadOptions,
): Promise<Opened> {
  checkName("An execution's id", id);
  const principal = identify(access, caller);
  const { execution: row, events } = await store.read(streamOf(id), read);
  if (!row) throw new ExecutionNotFoundError(id);
  if (principal) authorize(access, permission, principal, summarize(row));
  return { row, events, principal };
}
