/** The appends with which an execution begins and ends, whoever makes them. */

import { randomUUID } from "node:crypto";
import type { Effects, ExecutionIdentity, ExecutionState, ExecutionStatus, Message } from "../log/execution-index.ts";
import type { Append, EventStore, NewEvent } from "../log/store.ts";
import { decode, encode } from "./codec.ts";
import { ExecutionCancelledError, ExecutionHaltedError } from "./errors.ts";
import type { EventFields, Principal } from "./events.ts";
import { streamOf, toEntry } from "./streams.ts";

export type Started = EventFields["execution.started"];

/** What a caller of `result` gets. */
export type Settled = { readonly ok: true; readonly value: unknown } | { readonly ok: false; readonly error: unknown };

export const FINISHED: readonly ExecutionStatus[] = ["completed", "failed", "cancelled"];
export const STOPPED: readonly ExecutionStatus[] = [...FINISHED, "halted"];
const ENDINGS = ["execution.completed", "execution.failed", "execution.cancelled", "execution.halted"] as const;
export type EndingType = (typeof ENDINGS)[number];

export interface Ending extends NewEvent {
  readonly type: EndingType;
}

export function identityOf({ flow, version, principal, parent }: Started): ExecutionIdentity {
  return {
    flow,
    version,
    tenant: principal?.tenant ?? null,
    principal: principal?.id ?? null,
    parent: parent ? streamOf(parent.executionId) : null,
  };
}

export function queued(now: number): ExecutionState {
  return { status: "queued", owner: null, wakeAt: now };
}

/** Creates an execution for any worker to claim. */
export function enqueue(
  id: string,
  started: Started,
  events: readonly NewEvent[],
  now: number,
  effects?: Effects,
): Append {
  return {
    stream: streamOf(id),
    expectedTip: 0,
    events,
    execution: { epoch: 0, identity: identityOf(started), state: queued(now), effects },
  };
}

const ENDED = Object.fromEntries(
  ENDINGS.map((type) => [type, { status: type.slice("execution.".length), owner: null, wakeAt: null }]),
) as Record<EndingType, ExecutionState>;

export function stateAfter(ending: Ending): ExecutionState {
  return ENDED[ending.type];
}

export function settledBy(id: string, ending: NewEvent): Settled {
  const entry = toEntry<EndingType>(ending);
  if (entry.type === "execution.completed") return { ok: true, value: entry.result };
  if (entry.type === "execution.failed") return { ok: false, error: entry.error };
  const error =
    entry.type === "execution.halted" ? new ExecutionHaltedError(id, entry.reason) : new ExecutionCancelledError(id);
  return { ok: false, error };
}

/** The event that ended an execution, or undefined while it goes on. */
export async function readEnding(store: EventStore, id: string): Promise<Ending | undefined> {
  const { execution, events } = await store.read(streamOf(id), { types: ENDINGS });
  return execution && STOPPED.includes(execution.status) ? (events.at(-1) as Ending | undefined) : undefined;
}

/** Tells the parent, if there is one. A halted child may yet be resumed, so its parent goes on waiting. */
export function reportToParent(id: string, { parent }: Started, ending: Ending, seq: number): Message[] {
  if (!parent || ending.type === "execution.halted") return [];
  return [{ ...ending, stream: streamOf(parent.executionId), key: `child ${seq} ${id}` }];
}

/** The child that a message from `reportToParent` is about. */
export function reportingChild(message: Message): string {
  return message.key.slice(message.key.indexOf(" ", "child ".length) + 1);
}

/** `data` is the signal, encoded. */
export function signalMessage(id: string, { key, sentAt }: EventFields["signal.received"], data: string): Message {
  return { stream: streamOf(id), key: `signal ${key}`, type: "signal", at: sentAt, data };
}

export function cancelMessage(id: string, by: Principal | undefined, at: number): Message {
  return {
    stream: streamOf(id),
    key: `cancel ${randomUUID()}`,
    type: "cancel",
    at,
    data: encode({ by }, "The canceller"),
  };
}

/** The children in a history whose end it has not recorded. */
export function openChildren(events: readonly NewEvent[]): string[] {
  const open = new Map<string, string>();
  const ended = new Set<string | undefined>();
  for (const { type, data } of events) {
    if (!type.startsWith("child.")) continue;
    const { id, childId } = decode<{ id: string; childId?: string }>(data);
    if (childId !== undefined) open.set(id, childId);
    // A failed child may have been retried since, and telling one that has ended does no harm.
    else if (type === "child.completed") ended.add(open.get(id));
  }
  return [...open.values()].filter((childId) => !ended.has(childId));
}
