import type { Caller } from "../access.ts";
import { ExecutionStateError } from "../errors.ts";
import { queued } from "../lifecycle.ts";
import { type Entry, newEvent, streamOf, toEntry } from "../streams.ts";
import { checkNotCompacted } from "./compact.ts";
import { NO_EVENTS, openExecution, type Runtime } from "./runtime.ts";

const NEEDED = ["execution.failed", "execution.compacted", "child.started"] as const;

/** False if it is neither failed nor halted. */
async function resume(runtime: Runtime, id: string): Promise<boolean> {
  const { store } = runtime;
  const stream = streamOf(id);
  for (;;) {
    const { execution: row, events } = await store.read(stream, { types: NEEDED });
    if (row?.status !== "failed" && row?.status !== "halted") return false;
    checkNotCompacted(id, events, "retried");
    const entries: Entry<(typeof NEEDED)[number]>[] = events.map(toEntry<(typeof NEEDED)[number]>);
    const undo =
      row.status === "failed" ? entries.findLast((entry) => entry.type === "execution.failed")?.undo : undefined;
    // The child goes first, or its parent would only find it failed again.
    const child = entries.filter((entry) => entry.type === "child.started").findLast((entry) => entry.id === undo?.[0]);
    if (child) await resume(runtime, child.childId);
    const stale = (await store.executions.inbox([stream])).filter((message) => message.type === "cancel");
    const now = store.now();
    const execution = { epoch: row.epoch, state: queued(now), effects: { take: stale.map((message) => message.key) } };
    const retried = [newEvent("execution.retried", now, { undo })];
    if ((await store.append({ stream, expectedTip: row.tip, events: retried, execution })) === "appended") return true;
  }
}

export async function retry(runtime: Runtime, id: string, caller: Caller | undefined): Promise<void> {
  await openExecution(runtime, id, "cancel", caller, NO_EVENTS);
  if (await resume(runtime, id)) return;
  const { row } = await openExecution(runtime, id, "cancel", caller, NO_EVENTS);
  throw new ExecutionStateError(`Execution "${id}" is ${row.status}. Only a failed or halted one can be retried.`);
}
