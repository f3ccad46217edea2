/** How executions and their events map onto the log. */

import type { ExecutionRow } from "../log/execution-index.ts";
import type { NewEvent, StoredEvent } from "../log/store.ts";
import type { ExecutionSummary } from "./api.ts";
import { decode, encode } from "./codec.ts";
import type { EventFields, EventType, LoomEvent } from "./events.ts";

export const EXECUTION_PREFIX = "execution/";

/** An event's type, time and fields, wherever it stands. */
export type Entry<Type extends EventType = EventType> = { [T in Type]: { at: number; type: T } & EventFields[T] }[Type];

export function streamOf(executionId: string): string {
  return EXECUTION_PREFIX + executionId;
}

export function idOf(stream: string): string {
  return stream.slice(EXECUTION_PREFIX.length);
}

export function newEvent<Type extends EventType>(
  type: Type,
  at: number,
  fields: EventFields[Type],
  what: string = type,
): NewEvent {
  return { type, at, data: encode(fields, what) };
}

export function toEntry<Type extends EventType = EventType>({ type, at, data }: NewEvent): Entry<Type> {
  const entry = decode<{ type: string; at: number }>(data);
  entry.type = type;
  entry.at = at;
  return entry as Entry<Type>;
}

export function toLoomEvent<Type extends EventType = EventType>(
  executionId: string,
  stored: StoredEvent,
): LoomEvent<Type> {
  const event = toEntry(stored) as LoomEvent;
  event.executionId = executionId;
  event.seq = stored.seq;
  return event as LoomEvent<Type>;
}

export function summarize(row: ExecutionRow): ExecutionSummary {
  const { flow, version, status, startedAt, updatedAt } = row;
  return {
    id: idOf(row.stream),
    flow,
    version,
    status,
    startedAt,
    updatedAt,
    ...(row.principal !== null && { principal: { id: row.principal, tenant: row.tenant as string } }),
    ...(row.parent !== null && { parentId: idOf(row.parent) }),
    ...(row.wakeAt !== null && status === "waiting" && { wakeAt: row.wakeAt }),
  };
}
