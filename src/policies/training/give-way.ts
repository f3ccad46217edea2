import { setImmediate } from "node:timers/promises";

const TURN_MS = 10;

/** Awaited between pieces of a long computation. */
export type GiveWay = () => Promise<void>;

/** Lets the rest of the process run every few milliseconds, so that a worker which trains keeps its lease. */
export function givingWay(signal: AbortSignal | undefined): GiveWay {
  let since = Date.now();
  return async () => {
    if (Math.abs(Date.now() - since) < TURN_MS) return;
    await setImmediate();
    signal?.throwIfAborted();
    since = Date.now();
  };
}

export async function mapGivingWay<Item, Result>(
  items: Iterable<Item>,
  giveWay: GiveWay,
  compute: (item: Item, place: number) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    results.push(compute(item, results.length));
    await giveWay();
  }
  return results;
}
