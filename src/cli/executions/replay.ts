import {
  type AnyFlow,
  type ExecutionStatus,
  type ExecutionSummary,
  InvalidInputError,
  type Loom,
  type ReplayVerdict,
} from "../../index.ts";
import { EXIT } from "../exit.ts";
import { formatCount, print, printJson } from "../output.ts";
import type { StoreOptions } from "../store-options.ts";
import { loadUserModule } from "../user-module.ts";
import { withLoom } from "../with-loom.ts";

export interface ReplayFlags extends StoreOptions {
  readonly flows: readonly string[];
  readonly json?: boolean;
}

interface ReplayReport {
  checked: number;
  readonly mismatches: { readonly id: string; readonly reason: string }[];
  /** The flows that have unfinished executions and are not in the modules. */
  readonly otherFlows: string[];
}

const UNFINISHED: readonly ExecutionStatus[] = ["queued", "running", "waiting", "halted"];

function isFlow(value: unknown): value is AnyFlow {
  const { name, version, body } = Object(value) as Partial<AnyFlow>;
  return typeof name === "string" && typeof version === "string" && typeof body === "function";
}

async function loadFlows(path: string): Promise<AnyFlow[]> {
  const exported = Object.values(await loadUserModule(path));
  const flows = exported.flat().filter(isFlow);
  if (flows.length > 0) return flows;
  throw new InvalidInputError(`${path} exports no flow. Export what defineFlow returns, alone or in an array.`);
}

async function* unfinished(loom: Loom): AsyncGenerator<ExecutionSummary[]> {
  let page = await loom.list({ status: UNFINISHED });
  for (; page.length > 0; page = await loom.list({ status: UNFINISHED, after: page.at(-1)?.id })) yield page;
}

async function check(loom: Loom, flows: readonly AnyFlow[], ids: readonly string[]): Promise<ReplayReport> {
  for (const flow of flows) loom.register(flow);
  const report: ReplayReport = { checked: 0, mismatches: [], otherFlows: [] };
  const verdictOn = async ({ id, flow, version }: ExecutionSummary): Promise<ReplayVerdict> =>
    flows.some(({ name, version: known }: AnyFlow) => name === flow && known === version)
      ? loom.replay(id)
      : { ok: false, reason: `it needs flow "${flow}", version ${version}, which --flows does not export.` };

  const pages = ids.length > 0 ? [await Promise.all(ids.map((id: string) => loom.status(id)))] : unfinished(loom);
  for await (const page of pages) {
    for (const execution of page) {
      const { id, flow } = execution;
      // Another service may run other flows on the same store.
      if (ids.length === 0 && !flows.some(({ name }: AnyFlow) => name === flow)) {
        if (!report.otherFlows.includes(flow)) report.otherFlows.push(flow);
        continue;
      }
      const verdict = await verdictOn(execution);
      report.checked++;
      if (!verdict.ok) report.mismatches.push({ id, reason: verdict.reason });
    }
  }
  return report;
}

function printReport({ checked, mismatches, otherFlows }: ReplayReport): void {
  for (const { id, reason } of mismatches) print(`${id}: ${reason}`);
  const matching = `${formatCount(checked - mismatches.length)} of ${formatCount(checked)}`;
  print(checked === 0 ? "These flows have no unfinished executions." : `The code matches ${matching} histories.`);
  if (otherFlows.length > 0) print(`Not checked, since --flows does not export them: ${otherFlows.join(", ")}.`);
}

export async function replay(ids: readonly string[], flags: ReplayFlags): Promise<void> {
  try {
    const flows = (await Promise.all(flags.flows.map(loadFlows))).flat();
    const report = await withLoom(flags, "read", (loom: Loom) => check(loom, flows, ids));
    (flags.json ? printJson : printReport)(report);
    if (report.mismatches.length > 0) process.exitCode = EXIT.refused;
  } finally {
    // A module of flows often opens a pool or a client as it loads, which would keep the command from ending.
    setTimeout(() => process.stdout.write("", () => process.exit()), 500).unref();
  }
}
