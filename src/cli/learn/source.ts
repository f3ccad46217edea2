import { setFlagsFromString } from "node:v8";
import type { Loom } from "../../index.ts";
import { type CreditOptions, type TrajectoryPages, trajectories } from "../../learning/index.ts";
import type { FileLogOptions } from "../logs/file-log.ts";
import type { StoreOptions } from "../store-options.ts";
import { throwInFlags } from "./flag-names.ts";
import type { SourceFlags } from "./flags.ts";
import { withProgress } from "./progress.ts";

export type Log = TrajectoryPages<unknown>;

export interface Reading extends Pick<FileLogOptions, "needsPropensity" | "ignoresContext" | "mixesDecisions"> {
  /** The store, where the command has opened it already. */
  readonly loom?: Loom;
}

/** Lends `use` the log that the flags name. It must read the whole log before it has any effect. */
export async function withLog<Result>(
  flags: SourceFlags,
  { loom, ...reading }: Reading,
  use: (log: Log) => Promise<Result>,
): Promise<Result> {
  const useLog = (log: Log): Promise<Result> => use(withProgress(log)).catch(throwInFlags);
  if (flags.log !== undefined) {
    // Every row dies young. V8 sometimes judges otherwise from the first pages, and then runs a third slower.
    setFlagsFromString("--no-allocation-site-pretenuring");
    const { withFileLog } = await import("../logs/file-log.ts");
    return withFileLog(flags.log, { ...flags, ...reading }, useLog);
  }
  const read = (from: Loom): Promise<Result> => useLog(trajectories<unknown>(from.events(), creditOf(flags)));
  return loom ? read(loom) : readStore(flags, read);
}

export async function readStore<Result>(flags: SourceFlags, use: (loom: Loom) => Promise<Result>): Promise<Result> {
  const { withLoom } = await import("../with-loom.ts");
  return withLoom(flags as StoreOptions, "read", use);
}

export function creditOf({ decision, outcome, discount, missingReward, until }: SourceFlags): CreditOptions {
  return { decision, outcome, discount, missingReward, until, strict: true };
}
