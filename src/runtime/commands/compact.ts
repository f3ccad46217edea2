import type { ExecutionRow } from "../../log/execution-index.ts";
import { readLast } from "../../log/last-event.ts";
import type { EventStore, NewEvent } from "../../log/store.ts";
import { decode } from "../codec.ts";
import { ExecutionStateError } from "../errors.ts";
import { FINISHED } from "../lifecycle.ts";
import { checkNumber } from "../limits.ts";
import { newEvent } from "../streams.ts";

const PAGE = 200;

/** Each event's time is a moment before which every finished execution has been looked at. */
const PROGRESS = "compaction/progress";

/** A change is stamped before its commit shows, so the latest ones are looked at again next time. */
const UNSETTLED_MS = 3_600_000;

function isCompacted(events: readonly NewEvent[]): boolean {
  return events.some((event) => event.type === "execution.compacted");
}

export function checkNotCompacted(id: string, events: readonly NewEvent[], what: string): void {
  if (!isCompacted(events)) return;
  throw new ExecutionStateError(
    `Execution "${id}" cannot be ${what}, because compaction dropped its step values. Start a new one.`,
  );
}

async function compactOne(store: EventStore, { stream }: ExecutionRow): Promise<boolean> {
  for (;;) {
    const { execution: row, events } = await store.read(stream, { types: ["step.completed", "execution.compacted"] });
    if (!row || !FINISHED.includes(row.status) || events.length === 0 || isCompacted(events)) return false;
    const shrink = events.map(({ seq, data }) => ({
      seq,
      data: JSON.stringify({ id: decode<{ id: string }>(data).id }),
    }));
    const execution = { epoch: row.epoch, effects: { shrink } };
    const marker = [newEvent("execution.compacted", store.now(), {})];
    if ((await store.append({ stream, expectedTip: row.tip, events: marker, execution })) === "appended") return true;
  }
}

export async function compact(store: EventStore, olderThan: number): Promise<{ compacted: number }> {
  checkNumber("olderThan, in milliseconds,", olderThan);
  const updatedBefore = store.now() - olderThan + 1;
  const { tip, last } = await readLast(store, PROGRESS);
  const updatedSince = last?.at ?? 0;
  const reached = Math.floor(Math.min(updatedBefore, store.now() - UNSETTLED_MS));
  let compacted = 0;
  let before: number | undefined;
  do {
    const rows: ExecutionRow[] = await store.executions.list({
      statuses: FINISHED,
      updatedSince,
      updatedBefore,
      before,
      limit: PAGE,
    });
    for (const done of await Promise.all(rows.map((row) => compactOne(store, row)))) compacted += Number(done);
    before = rows[PAGE - 1]?.n;
  } while (before !== undefined);
  if (reached > updatedSince)
    await store.append({ stream: PROGRESS, expectedTip: tip, events: [{ type: "reached", at: reached, data: "{}" }] });
  return { compacted };
}
