import { Console } from "node:console";
import {
  type AnyFlow,
  type ExecutionStatus,
  type ExecutionSummary,
  InvalidInputError,
  type Loom,
  type ReplayVerdict,
} from "../../index.ts";
import { formatCount } from "../../learning/index.ts";
import { EXIT } from "../exit.ts";
import { type OutputFlags, print, printJson } from "../output.ts";
import type { StoreOptions } from "../store-options.ts";
import { loadUserModule } from "../user-module.ts";
import { withLoom } from "../with-loom.ts";
import { executionPages } from "./pages.ts";

export interface ReplayFlags extends StoreOptions, OutputFlags {
  readonly flows: readonly string[];
}

interface Mismatch {
  readonly id: string;
  readonly reason: string;
}

interface ReplayReport {
  readonly checked: number;
  readonly mismatches: readonly Mismatch[];
  /** The flows that have unfinished executions and are not in the modules. */
  readonly otherFlows: readonly string[];
}

const UNFINISHED: readonly ExecutionStatus[] = ["queued", "running", "waiting", "halted"];
/** Histories checked at once. They share the waits for the store, and all are in memory together. */
const AT_ONCE = 16;

function isFlow(value: unknown): value is AnyFlow {
  const { name, version, body } = Object(value) as Partial<AnyFlow>;
  return typeof name === "string" && typeof version === "string" && typeof body === "function";
}

/** A CommonJS module's exports come as one object. Getters are not called, since a client's may throw or connect. */
function membersOf(value: unknown): unknown[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.values(Object.getOwnPropertyDescriptors(value)).map((field: PropertyDescriptor) => field.value);
}

async function loadFlows(path: string): Promise<AnyFlow[]> {
  const exported = Object.values(await loadUserModule(path));
  const flows = exported.flatMap((value: unknown) => (isFlow(value) ? value : membersOf(value).filter(isFlow)));
  if (flows.length > 0) return flows;
  throw new InvalidInputError(
    `${path} exports no flow. Export what defineFlow returns, alone or in an array or object.`,
  );
}

async function check(loom: Loom, flows: readonly AnyFlow[], ids: readonly string[]): Promise<ReplayReport> {
  for (const flow of flows) loom.register(flow);
  const verdictOn = async ({ id, flow, version }: ExecutionSummary): Promise<ReplayVerdict> =>
    flows.some(({ name, version: known }: AnyFlow) => name === flow && known === version)
      ? loom.replay(id)
      : { ok: false, reason: `it needs flow "${flow}", version ${version}, which --flows does not export.` };
  // Another service may run other flows on the same store.
  const isOurs = ({ flow }: ExecutionSummary): boolean =>
    ids.length > 0 || flows.some(({ name }: AnyFlow) => name === flow);

  let checked = 0;
  const mismatches: Mismatch[] = [];
  const otherFlows = new Set<string>();
  const pages =
    ids.length > 0
      ? [await Promise.all(ids.map((id: string) => loom.status(id)))]
      : executionPages(loom, { status: UNFINISHED });
  for await (const page of pages) {
    for (const execution of page) if (!isOurs(execution)) otherFlows.add(execution.flow);
    const ours = page.filter(isOurs);
    checked += ours.length;
    while (ours.length > 0) {
      const group = ours.splice(0, AT_ONCE);
      for (const [i, verdict] of (await Promise.all(group.map(verdictOn))).entries()) {
        if (!verdict.ok) mismatches.push({ id: (group[i] as ExecutionSummary).id, reason: verdict.reason });
      }
    }
  }
  return { checked, mismatches, otherFlows: [...otherFlows] };
}

function printReport({ checked, mismatches, otherFlows }: ReplayReport): void {
  for (const { id, reason } of mismatches) print(`${id}: ${reason}`);
  const matching = `${formatCount(checked - mismatches.length)} of ${formatCount(checked)}`;
  print(checked === 0 ? "These flows have no unfinished executions." : `The code matches ${matching} histories.`);
  if (otherFlows.length > 0) print(`Not checked, since --flows does not export them: ${otherFlows.join(", ")}.`);
}

export async function replay(ids: readonly string[], flags: ReplayFlags): Promise<void> {
  // The flows' own lines run here, and what they log must not mix with the report.
  globalThis.console = new Console(process.stderr);
  const flows = (await Promise.all(flags.flows.map(loadFlows))).flat();
  const report = await withLoom(flags, "read", (loom: Loom) => check(loom, flows, ids));
  (flags.json ? printJson : printReport)(report);
  if (report.mismatches.length > 0) process.exitCode = EXIT.refused;
}
