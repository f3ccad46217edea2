/** The commands that change executions. They run no flow, so a worker does whatever follows from them. */

import type { Loom } from "../../index.ts";
import { EXIT } from "../exit.ts";
import { type OutputFlags, printResult } from "../output.ts";
import type { StoreOptions } from "../store-options.ts";
import { withLoom } from "../with-loom.ts";

export type ControlFlags = StoreOptions & OutputFlags;

export interface SignalFlags extends ControlFlags {
  readonly key?: string;
}

export interface CompactFlags extends ControlFlags {
  readonly olderThan: number;
}

export function signal(id: string, name: string, payload: unknown, flags: SignalFlags): Promise<void> {
  return withLoom(flags, "write", async (loom: Loom): Promise<void> => {
    const { accepted } = await loom.signal(id, name, payload, { key: flags.key });
    const { status } = await loom.status(id);
    const stopped = status === "failed" || status === "halted";
    const sentence = accepted
      ? `Sent ${name} to ${id}.${stopped ? ` It is ${status}, and gets the signal only if it is retried.` : ""}`
      : `${id} already has a signal with the key ${flags.key}, so nothing was sent.`;
    printResult(flags, { accepted, status }, sentence);
  });
}

export function cancel(id: string, flags: ControlFlags): Promise<void> {
  return withLoom(flags, "write", async (loom: Loom): Promise<void> => {
    const { cancelled } = await loom.cancel(id);
    const { status } = await loom.status(id);
    const say = (sentence: string): void => printResult(flags, { cancelled, status }, sentence);
    if (cancelled) return say(`Cancelled ${id}.`);
    if (status === "cancelled") return say(`${id} was already cancelled.`);
    say(`${id} had already ${status}, so it was not cancelled.`);
    process.exitCode = EXIT.refused;
  });
}

export function retry(id: string, flags: ControlFlags): Promise<void> {
  return withLoom(flags, "write", async (loom: Loom): Promise<void> => {
    await loom.retry(id);
    const { flow, version, status } = await loom.status(id);
    printResult(flags, { status }, `Queued ${id}. A worker that has ${flow} version ${version} resumes it.`);
  });
}

export async function compact(flags: CompactFlags): Promise<void> {
  const { formatCount } = await import("../../learning/index.ts");
  const { compacted } = await withLoom(flags, "write", (loom: Loom) => loom.compact({ olderThan: flags.olderThan }));
  printResult(flags, { compacted }, `Compacted ${formatCount(compacted)} execution${compacted === 1 ? "" : "s"}.`);
}
