import type { Loom } from "../../index.ts";
import {
  type ActionSummary,
  type DecisionSummary,
  formatCount,
  type LogSummary,
  summarizeLog,
  summarizeTrajectories,
} from "../../learning/index.ts";
import { actionAsJson, labelOf } from "../logs/cells.ts";
import { formatTime, print, printTable } from "../output.ts";
import { formatShare, formatValue } from "./figures.ts";
import { inFlags, throwInFlags } from "./flag-names.ts";
import type { GateFlags, SourceFlags } from "./flags.ts";
import { printJsonWithActions } from "./print-actions.ts";
import { Progress } from "./progress.ts";
import { creditOf, type Log, readStore, withLog } from "./source.ts";

export type ReportFlags = SourceFlags & Pick<GateFlags, "rewardRange">;

const SHOWN_ACTIONS = 50;

export async function report(flags: ReportFlags): Promise<void> {
  const summary = await summarize(flags);
  if (flags.json) return printJsonWithActions(summary);
  if (summary.steps === 0) print("The log has no decisions. A flow records one with decideWithPolicy or ctx.decide.");
  for (const [i, decision] of summary.decisions.entries()) {
    if (i > 0) print("");
    printDecision(decision);
  }
  if (summary.warnings.length > 0)
    print("", ...summary.warnings.map((warning: string) => `Warning: ${inFlags(warning)}`));
}

async function summarize(flags: ReportFlags): Promise<LogSummary<unknown>> {
  const { rewardRange } = flags;
  if (flags.log !== undefined)
    return withLog(flags, { mixesDecisions: true, ignoresContext: true }, (log: Log) =>
      summarizeTrajectories(log, { rewardRange }),
    );
  const progress = new Progress();
  const options = { ...creditOf(flags), rewardRange, onProgress: (steps: number) => progress.update(steps) };
  return readStore(flags, (loom: Loom) => summarizeLog(loom.events(), options))
    .catch(throwInFlags)
    .finally(() => progress.stop());
}

function printDecision(decision: DecisionSummary<unknown>): void {
  const { name, steps, rewarded, evaluable, meanReward, firstAt, lastAt, actions, outcomes, policies } = decision;
  const mean = meanReward === undefined ? "" : ` (mean ${formatValue(meanReward)})`;
  print(
    `${name}: ${formatCount(steps)} steps, ${formatCount(rewarded)} with a reward${mean}, ${formatCount(evaluable)} evaluable`,
  );
  if (firstAt !== undefined && lastAt !== undefined) print(`From ${formatTime(firstAt)} to ${formatTime(lastAt)}`);
  if (outcomes.length > 0) print(`Outcomes: ${outcomes.join(", ")}`);
  if (policies.length > 0) {
    print(
      `Chosen by: ${policies.map((policy) => `${policy.id} ${policy.version} (${formatCount(policy.steps)})`).join(", ")}`,
    );
  }
  print("");
  printTable<ActionSummary<unknown>>(
    [
      { title: "action", cell: (row) => labelOf(actionAsJson(row.action)) },
      { title: "steps", align: "right", cell: (row) => formatCount(row.steps) },
      { title: "share", align: "right", cell: (row) => formatShare(row.share) },
      { title: "with reward", align: "right", cell: (row) => formatShare(row.coverage) },
      { title: "mean reward", align: "right", cell: (row) => formatValue(row.meanReward) },
    ],
    actions.slice(0, SHOWN_ACTIONS),
  );
  if (actions.length > SHOWN_ACTIONS)
    print(`and ${formatCount(actions.length - SHOWN_ACTIONS)} more, which --json lists`);
  const failing = decision.failingChecks.map(({ message }) => `Check failed: ${inFlags(message)}`);
  print("", ...(failing.length > 0 ? failing : ["No check fails."]));
}
