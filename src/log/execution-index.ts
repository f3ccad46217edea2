/**
 * What workers coordinate through: a row for each execution, a lease for each worker, and an inbox.
 *
 * An execution is owned by at most one worker. Taking it from an owner raises its epoch, and every
 * append names the epoch it was made under, so a former owner's write is a conflict. Others reach an
 * execution through its inbox, and the owner moves each message into the stream.
 */

import type { Append } from "./store.ts";

export const EXECUTION_STATUSES = [
  "queued",
  "running",
  "waiting",
  "halted",
  "completed",
  "failed",
  "cancelled",
] as const;
export type ExecutionStatus = (typeof EXECUTION_STATUSES)[number];

/** What is fixed when an execution starts. */
export interface ExecutionIdentity {
  readonly flow: string;
  readonly version: string;
  /** The tenant and id of whoever started it. Both are null when the host did. */
  readonly tenant: string | null;
  readonly principal: string | null;
  /** The parent's stream. */
  readonly parent: string | null;
}

export interface ExecutionState {
  readonly status: ExecutionStatus;
  readonly owner: string | null;
  /** When a worker should claim it. Null while it is owned, finished, or waits only for mail. */
  readonly wakeAt: number | null;
}

export interface ExecutionRow extends ExecutionIdentity, ExecutionState {
  /** The position in start order. */
  readonly n: number;
  readonly stream: string;
  readonly tip: number;
  readonly epoch: number;
  /** How many owners died holding it since it last recorded anything. */
  readonly crashes: number;
  readonly startedAt: number;
  readonly updatedAt: number;
}

export interface Message {
  readonly stream: string;
  /** An inbox accepts each key once. */
  readonly key: string;
  readonly type: string;
  readonly at: number;
  readonly data: string;
}

export interface ExecutionChange {
  readonly epoch: number;
  /** Required with `expectedTip` 0. */
  readonly identity?: ExecutionIdentity;
  /** Left out, the row keeps its state. */
  readonly state?: ExecutionState;
  readonly effects?: Effects;
}

/** What happens if, and only if, the append does. */
export interface Effects {
  /** Executions to create. */
  readonly spawn?: readonly Append[];
  readonly send?: readonly Message[];
  /** Keys of this execution's messages that are now dealt with. */
  readonly take?: readonly string[];
  /** Smaller payloads for earlier events of this stream. */
  readonly shrink?: readonly { readonly seq: number; readonly data: string }[];
}

export interface RowFilter {
  readonly streams?: readonly string[];
  readonly flow?: string;
  readonly tenant?: string;
  readonly principal?: string;
  readonly statuses?: readonly ExecutionStatus[];
  readonly parent?: string;
  readonly owner?: string;
  readonly updatedSince?: number;
  readonly updatedBefore?: number;
  /** Only rows with a lower `n`. */
  readonly before?: number;
  readonly limit: number;
}

export interface ClaimRequest {
  readonly worker: string;
  readonly flows: readonly { readonly name: string; readonly version: string }[];
  /** Passes over executions with this many crashes or more. */
  readonly crashes?: number;
  readonly limit: number;
}

export interface ExecutionIndex {
  /** How often to look for work that another process made, in milliseconds. */
  readonly pollMs: number;
  /** Rows, newest first. */
  list(filter: RowFilter): Promise<ExecutionRow[]>;
  /** False if the inbox has had this key before, or there is no such execution. */
  send(message: Message): Promise<boolean>;
  /** The messages not yet taken from these executions' inboxes, oldest first. */
  inbox(streams: readonly string[]): Promise<Message[]>;
  /** The worker's own executions that have messages not yet taken. */
  withMail(worker: string): Promise<string[]>;
  /** Takes ownerless executions that are due or have mail, and returns their streams. */
  claim(request: ClaimRequest): Promise<string[]>;
  /**
   * Extends the worker's lease, and frees the executions of workers whose lease has run out. Those that
   * lost an owner before come due at scattered times, which parts one that kills workers from bystanders.
   */
  renew(worker: string, leaseMs: number): Promise<void>;
  /** Frees these executions of the worker's at once. Without `streams`, frees all and ends its lease. */
  release(worker: string, streams?: readonly string[]): Promise<void>;
  /** Calls back when there may be new work or mail. A hint only: polling finds it too. */
  watch(listener: () => void): () => void;
}

/** Whether an append leaves something for a worker to pick up. */
export function makesWork({ execution }: Append): boolean {
  if (!execution) return false;
  const { state, effects } = execution;
  return state?.status === "queued" || Boolean(effects?.spawn?.length || effects?.send?.length);
}
