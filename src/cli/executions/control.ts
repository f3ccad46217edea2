/** The commands that change executions. They run no flow, so a worker does whatever follows from them. */

import type { Loom } from "../../index.ts";
import { EXIT } from "../exit.ts";
import { formatCount, print } from "../output.ts";
import type { StoreOptions } from "../store-options.ts";
import { withLoom } from "../with-loom.ts";

export interface SignalFlags extends StoreOptions {
  readonly key?: string;
}

export interface CompactFlags extends StoreOptions {
  readonly olderThan: number;
}

export function signal(id: string, name: string, payload: unknown, flags: SignalFlags): Promise<void> {
  return withLoom(flags, "write", async (loom: Loom): Promise<void> => {
    const { accepted } = await loom.signal(id, name, payload, { key: flags.key });
    if (!accepted) return print(`${id} already has a signal with the key ${flags.key}, so nothing was sent.`);
    const { status } = await loom.status(id);
    const stopped = status === "failed" || status === "halted";
    print(`Sent ${name} to ${id}.${stopped ? ` It is ${status}, and gets the signal only if it is retried.` : ""}`);
  });
}

export function cancel(id: string, flags: StoreOptions): Promise<void> {
  return withLoom(flags, "write", async (loom: Loom): Promise<void> => {
    if ((await loom.cancel(id)).cancelled) return print(`Cancelled ${id}.`);
    const { status } = await loom.status(id);
    if (status === "cancelled") return print(`${id} was already cancelled.`);
    print(`${id} had already ${status}, so it was not cancelled.`);
    process.exitCode = EXIT.refused;
  });
}

export function retry(id: string, flags: StoreOptions): Promise<void> {
  return withLoom(flags, "write", async (loom: Loom): Promise<void> => {
    await loom.retry(id);
    const { flow, version } = await loom.status(id);
    print(`Queued ${id}. A worker that has ${flow} version ${version} resumes it.`);
  });
}

export async function compact(flags: CompactFlags): Promise<void> {
  const { compacted } = await withLoom(flags, "write", (loom: Loom) => loom.compact({ olderThan: flags.olderThan }));
  print(`Compacted ${formatCount(compacted)} ${compacted === 1 ? "execution" : "executions"}.`);
}
