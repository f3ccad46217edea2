import { setTimeout as sleep } from "node:timers/promises";
import type { Caller } from "../access.ts";
import { endExecution } from "../end-execution.ts";
import type { Principal } from "../events.ts";
import { cancelMessage, FINISHED, openChildren } from "../lifecycle.ts";
import { streamOf } from "../streams.ts";
import { NO_EVENTS, openExecution, type Runtime } from "./runtime.ts";

/** How long another worker gets to abort the steps and record the cancellation itself. */
const OWNER_PATIENCE_MS = 1500;

async function cancelOne({ store, worker, results }: Runtime, id: string, by: Principal | undefined): Promise<boolean> {
  const message = cancelMessage(id, by, store.now());
  const ending = { type: "execution.cancelled", at: message.at, data: message.data } as const;
  const deadline = performance.now() + OWNER_PATIENCE_MS;
  for (let asked = false; ; asked = true) {
    const row = (await store.read(message.stream, NO_EVENTS)).execution;
    if (!row || FINISHED.includes(row.status)) return asked && row?.status === "cancelled";
    if (worker?.resident(id) && row.owner === worker.lease.worker) return worker.cancel(id, ending);
    if (await endExecution(store, id, ending, ({ owner }) => owner === null || performance.now() > deadline)) {
      results.settle(id, ending);
      return true;
    }
    if (!asked) await store.executions.send(message);
    await sleep(20);
  }
}

/** Each child is also told in the commit that cancels its parent, so a crash here leaves none running. */
async function cancelTree(runtime: Runtime, id: string, by: Principal | undefined): Promise<boolean> {
  const cancelled = await cancelOne(runtime, id, by);
  const { events } = await runtime.store.read(streamOf(id), { types: ["child.started", "child.completed"] });
  await Promise.all(openChildren(events).map((child) => cancelTree(runtime, child, by)));
  return cancelled;
}

export async function cancel(
  runtime: Runtime,
  id: string,
  caller: Caller | undefined,
): Promise<{ cancelled: boolean }> {
  const { principal } = await openExecution(runtime, id, "cancel", caller, NO_EVENTS);
  return { cancelled: await cancelTree(runtime, id, principal) };
}
