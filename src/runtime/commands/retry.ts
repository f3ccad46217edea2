import type { ExecutionRow } from "../../log/execution-index.ts";
import type { Caller } from "../access.ts";
import { ExecutionStateError } from "../errors.ts";
import { queued, reportingChild } from "../lifecycle.ts";
import { type Entry, idOf, newEvent, streamOf, toEntry } from "../streams.ts";
import { checkNotCompacted } from "./compact.ts";
import { NO_EVENTS, openExecution, type Runtime } from "./runtime.ts";

const NEEDED = [
  "execution.failed",
  "execution.retried",
  "execution.compacted",
  "child.started",
  "child.completed",
  "child.failed",
] as const;
type Needed = Entry<(typeof NEEDED)[number]>;

/** The streams of the children that an execution will be waiting for, once the calls in `undo` are undone. */
function awaitedChildren(entries: readonly Needed[], undo: readonly string[] | undefined): Set<string> {
  const children = new Map<string, string>();
  const ended = new Set<string>();
  for (const entry of [...entries, { type: "execution.retried", undo } as const]) {
    if (entry.type === "child.started") {
      children.set(entry.id, streamOf(entry.childId));
      ended.delete(entry.id);
    } else if (entry.type === "execution.retried") for (const id of entry.undo ?? []) ended.delete(id);
    else if ("id" in entry) ended.add(entry.id);
  }
  return new Set([...children].flatMap(([id, stream]) => (ended.has(id) ? [] : stream)));
}

/** False if it is neither failed nor halted. */
async function resume(runtime: Runtime, id: string): Promise<boolean> {
  const { store } = runtime;
  const stream = streamOf(id);
  for (;;) {
    const { execution: row, events } = await store.read(stream, { types: NEEDED });
    if (row?.status !== "failed" && row?.status !== "halted") return false;
    checkNotCompacted(id, events, "retried");
    const entries: Needed[] = events.map(toEntry<(typeof NEEDED)[number]>);
    const undo =
      row.status === "failed" ? entries.findLast((entry) => entry.type === "execution.failed")?.undo : undefined;
    // The children go first, or their parent would only find them failed again. A halt excuses no failure.
    const awaited = awaitedChildren(entries, undo);
    const stopped = await store.executions.list({ parent: stream, statuses: ["failed", "halted"], limit: row.tip });
    const stillStopped = new Set<string>();
    const resumeChild = async (child: ExecutionRow): Promise<void> => {
      const wanted = awaited.has(child.stream) && (row.status === "failed" || child.status === "halted");
      if (wanted) await resume(runtime, idOf(child.stream));
      else stillStopped.add(idOf(child.stream));
    };
    await Promise.all(stopped.map(resumeChild));
    // Dropping a report too many does no harm, since a retried parent asks the store how each child has ended.
    const stale = (await store.executions.inbox([stream])).filter(
      (mail) => mail.type === "cancel" || (mail.type === "execution.failed" && !stillStopped.has(reportingChild(mail))),
    );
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
