/** A viewer whose first visit failed is served later than their execution began, and is due from that later time. */

import type { EventStore } from "../../log/store.ts";
import { toRecord } from "../records.ts";
import { executionPrefix } from "./definition.ts";

const PREFIX = "experiment-retried/";

export async function noteRetry(store: EventStore, executionId: string): Promise<void> {
  const stream = PREFIX + executionId;
  const { tip } = await store.read(stream, { limit: 0 });
  // A conflict means that another visit has just noted the same.
  await store.append({ stream, expectedTip: tip, events: [toRecord("retried", store.now(), {})] });
}

/** When each retried execution of an experiment was last retried. */
export async function retryTimes(store: EventStore, name: string): Promise<Map<string, number>> {
  const times = new Map<string, number>();
  for await (const page of store.scan({ prefix: PREFIX + executionPrefix(name) })) {
    for (const { stream, events } of page) times.set(stream.slice(PREFIX.length), events.at(-1)?.at as number);
  }
  return times;
}
