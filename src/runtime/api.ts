/** The runtime as its host sees it. */

import type { ExecutionStatus } from "../log/execution-index.ts";
import type { StoreLocation } from "../log/open-store.ts";
import type { EventStore } from "../log/store.ts";
import type { AccessPolicy, Caller } from "./access.ts";
import type { EventSource, EventType, Overrides, Principal } from "./events.ts";
import type { AnyFlow, Flow, Outcome } from "./flow.ts";

export type { ExecutionStatus };

export interface LoomOptions {
  /** A SQLite path, `":memory:"`, a `postgres://` URL, a `pg` pool, or a store from `openStore`. */
  readonly store: StoreLocation | EventStore;
  /** The Postgres schema that holds Loom's tables. Default "loom". */
  readonly schema?: string;
  /** The flows that this process runs, and resumes after a crash. */
  readonly flows?: readonly AnyFlow[];
  readonly access?: AccessPolicy;
  /** With `false` nothing runs here except during `drain`. */
  readonly worker?: boolean;
  /** How many executions this worker runs at once. Default 1,000. */
  readonly concurrency?: number;
  /** How long a silent worker keeps its executions. Default 10,000. */
  readonly leaseMs?: number;
  /** Hears of background failures, such as a store outage, that no caller is waiting on. */
  readonly onError?: (error: unknown) => void;
}

export interface StartOptions extends Caller {
  /** Using an id again joins that execution, given read access, the same flow and equal input. */
  readonly id?: string;
  readonly override?: Overrides;
}

export interface ForkOptions extends Caller {
  readonly id?: string;
  /** The fork shares the history before the earliest decision named here. */
  readonly override: Overrides;
}

export interface SignalOptions extends Caller {
  /** Of the signals sent to one execution with one key, only the first is kept. */
  readonly key?: string;
}

export interface LateOutcome extends Outcome {
  /** Replaces an earlier score under the same `decisionId` and `key`. */
  readonly supersede?: boolean;
}

export interface ExecutionSummary {
  readonly id: string;
  readonly flow: string;
  readonly version: string;
  readonly status: ExecutionStatus;
  readonly principal?: Principal;
  readonly parentId?: string;
  readonly startedAt: number;
  readonly updatedAt: number;
  /** When its next timer is due, while it is parked. */
  readonly wakeAt?: number;
}

export interface ListFilter extends Caller {
  readonly flow?: string;
  readonly status?: ExecutionStatus | readonly ExecutionStatus[];
  readonly parentId?: string;
  /** For the next page, the id of the last execution on this one. */
  readonly after?: string;
  /** Default 100. */
  readonly limit?: number;
}

export interface EventFilter<Type extends EventType> extends Caller {
  readonly executionId?: string;
  readonly types?: readonly Type[];
  /** With `executionId`, only events after this `seq`. */
  readonly after?: number;
  /** With `executionId`, at most this many events. */
  readonly limit?: number;
}

/** One entry of a name's pin history. */
export interface PinEntry<Manifest extends object = object> {
  readonly name: string;
  /** Its place in the history, from 1. */
  readonly revision: number;
  readonly action: "pin" | "rollback";
  /** What is served from here on. Undefined after the first pin is rolled back. */
  readonly manifest: Manifest | undefined;
  readonly at: number;
  readonly by?: string;
}

export interface PinOptions extends Caller {
  /** Who to name in the history. */
  readonly by?: string;
  /** Refuses with `PinConflictError` unless the history still ends at this revision (0 for none). */
  readonly expectedRevision?: number;
}

export type ReplayVerdict = { readonly ok: true } | { readonly ok: false; readonly reason: string };

export interface Loom {
  readonly store: EventStore;

  /** Runs a flow to its result. A flow that throws rejects with its error. */
  run<Input, Result>(flow: Flow<Input, Result>, input: NoInfer<Input>, options?: StartOptions): Promise<Result>;
  /** Resolves once the start is durable. */
  start<Input>(flow: Flow<Input, unknown>, input: NoInfer<Input>, options?: StartOptions): Promise<{ id: string }>;
  /** Waits for an execution's result, wherever it runs. */
  result<Result = unknown>(id: string, caller?: Caller): Promise<Result>;
  status(id: string, caller?: Caller): Promise<ExecutionSummary>;
  /** Executions that the caller may read, newest first. */
  list(filter?: ListFilter): Promise<ExecutionSummary[]>;
  events<Type extends EventType = EventType>(filter?: EventFilter<Type>): EventSource<Type>;

  /** Durable, and kept until the flow waits for it. `accepted` is false when `key` was used before. */
  signal(id: string, name: string, payload?: unknown, options?: SignalOptions): Promise<{ accepted: boolean }>;
  /** Stops an execution and its children. `cancelled` is false when it had already finished. */
  cancel(id: string, caller?: Caller): Promise<{ cancelled: boolean }>;
  /** Resumes a failed or halted execution where it stopped. */
  retry(id: string, caller?: Caller): Promise<void>;
  /** Starts a new execution that shares the history up to a decision, and takes another choice there. */
  fork(id: string, options: ForkOptions): Promise<{ id: string }>;

  /** Attaches a reward to a finished execution. `appended` is false when it was already there. */
  recordOutcome(id: string, outcome: LateOutcome, caller?: Caller): Promise<{ appended: boolean }>;

  /** Makes `manifest`, which is plain JSON, what `ctx.pinned(name)` gives. */
  pin<Manifest extends object>(name: string, manifest: Manifest, options?: PinOptions): Promise<PinEntry<Manifest>>;
  /** Returns to what was served before the current pin. */
  rollback(name: string, options?: PinOptions): Promise<PinEntry>;
  /** The history of one name, or of all, oldest first. `last` reads only that many of each name's latest entries. */
  pins<Manifest extends object = object>(
    name?: string,
    options?: { readonly last?: number } & Caller,
  ): Promise<PinEntry<Manifest>[]>;

  /** Checks this process's code against an execution's history. It runs no effect and writes nothing. */
  replay(id: string, caller?: Caller): Promise<ReplayVerdict>;

  /** Makes a flow known to this worker. With `replace` it may take the place of one, as a hot reload needs. */
  register(flow: AnyFlow, options?: { readonly replace?: boolean }): void;
  /** Drops the step values of executions that finished more than `olderThan` milliseconds ago. */
  compact(options: { readonly olderThan: number } & Caller): Promise<{ compacted: number }>;
  /** With `worker: false`, does the work that is due, stopping at `deadline`, and holds nothing after. */
  drain(options?: { readonly deadline?: Date | number }): Promise<{ executions: number }>;
  /** Gives running steps `graceMs` (default 2,000) to finish, then hands all work back and closes the store. */
  close(options?: { readonly graceMs?: number }): Promise<void>;
}
