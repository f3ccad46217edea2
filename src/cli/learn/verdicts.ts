import { type EvaluationReport, formatCount, type Verdict } from "../../learning/index.ts";
import { print, printTable } from "../output.ts";
import { drawInterval, formatInterval, formatLift, formatShare, formatValue, INTERVAL_AXIS } from "./figures.ts";
import { inFlags } from "./flag-names.ts";

export interface Judged {
  readonly report: EvaluationReport<unknown>;
  readonly verdict: Verdict;
}

interface Row extends EvaluationReport<unknown> {
  readonly name: string;
}

/** One table for all the policies, on one scale, and then each one's verdict in words. */
export function printVerdicts(names: readonly string[], judged: readonly Judged[]): void {
  const rows = judged.map(({ report }: Judged, i: number): Row => ({ ...report, name: names[i] as string }));
  const scale = Math.max(
    ...rows.flatMap(({ liftInterval, lift }: Row) =>
      [liftInterval?.lower, liftInterval?.upper, lift].map((end = 0) => Math.abs(end)),
    ),
  );
  const against = rows[0]?.baseline;
  printTable<Row>(
    [
      { title: "policy", cell: (row) => row.name },
      {
        title: against ? "baseline" : "logged",
        align: "right",
        cell: (row) => formatValue(against ? row.baseline?.estimatedValue : row.loggedValue),
      },
      { title: "estimate", align: "right", cell: (row) => formatValue(row.estimatedValue) },
      { title: "lift", align: "right", cell: (row) => formatLift(row.lift) },
      { title: "interval", cell: (row) => formatInterval(row.liftInterval) },
      {
        title: INTERVAL_AXIS,
        cell: (row) => (row.liftInterval ? drawInterval(row.liftInterval, row.lift, scale) : ""),
      },
    ],
    rows,
  );
  if (against) print("", `The baseline is ${against.id}, version ${against.version}.`);
  for (const [i, { report, verdict }] of judged.entries()) {
    print(
      "",
      `${names[i]}: ${verdict.ok ? passed(report) : "do not promote."}`,
      ...verdict.reasons.map((reason: string) => `  - ${inFlags(reason)}`),
      ...evidenceOf(report).map((line: string) => `  ${line}`),
      ...report.warnings
        .filter((warning: string) => !verdict.reasons.includes(warning))
        .map((warning: string) => `  Warning: ${inFlags(warning)}`),
    );
  }
}

function passed({ liftInterval }: EvaluationReport<unknown>): string {
  return `passes the gate. Its lift is at least ${formatLift(liftInterval?.lower)} a decision.`;
}

function evidenceOf(report: EvaluationReport<unknown>): string[] {
  const { evaluated, units, effectiveSampleSize, agreement, estimates } = report;
  const sample = [
    `${formatCount(evaluated)} steps evaluated`,
    units !== evaluated && `${formatCount(units)} units`,
    effectiveSampleSize !== undefined && `effective sample ${formatCount(Math.floor(effectiveSampleSize + 1e-6))}`,
    agreement !== undefined && `agreement ${formatShare(agreement)}`,
  ];
  const estimated = Object.entries({
    SNIPS: estimates.snips,
    IPS: estimates.ips,
    "doubly robust": estimates.doublyRobust,
  })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name} ${formatValue(value)}`);
  return [
    `Evidence: ${sample.filter(Boolean).join(", ")}.`,
    ...(estimated.length > 0 ? [`Estimates: ${estimated.join(", ")}.`] : []),
  ];
}
