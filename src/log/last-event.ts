import type { EventStore, StoredEvent } from "./store.ts";

/** A stream's tip and the event there, without reading those before it. */
export async function readLast(store: EventStore, stream: string): Promise<{ tip: number; last?: StoredEvent }> {
  const { tip } = await store.read(stream, { limit: 0 });
  const [last] = tip === 0 ? [] : (await store.read(stream, { after: tip - 1, limit: 1 })).events;
  return { tip, last };
}
