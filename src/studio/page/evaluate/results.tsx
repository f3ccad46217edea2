import type { VNode } from "preact";
import type { Evaluation, JudgedCandidate, PinRow } from "../../protocol.ts";
import { count, figure } from "../format.ts";
import { Card } from "../parts/card.tsx";
import { Swatch, seriesColor } from "../parts/marks.tsx";
import { Notice } from "../parts/notice.tsx";
import { reportColumns } from "../parts/report-columns.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { Narrowing } from "./narrowing.tsx";
import { VerdictCard } from "./verdict.tsx";

interface ResultsProps {
  readonly evaluation: Evaluation;
  /** Until then the figures are of part of the log, and no verdict is given. */
  readonly done: boolean;
  readonly pins: readonly PinRow[];
}

export function Results({ evaluation, done, pins }: ResultsProps): VNode {
  const { candidates, decision, pin, revision, notPromotable } = evaluation;
  const baseline = candidates[0]?.report.baseline;
  const reference = baseline ? `${baseline.id}, pinned at revision ${revision}` : "what wrote the log";
  const columns: Column<JudgedCandidate>[] = [
    { title: "Candidate", cell: ({ label }, i) => <Swatch color={seriesColor(i)}>{label}</Swatch> },
    { title: "Steps", kind: "number", cell: ({ report }) => count(report.evaluated) },
    {
      title: baseline ? "Pinned" : "Logged",
      kind: "number",
      cell: ({ report }) => figure(baseline ? report.baseline?.estimatedValue : report.loggedValue),
    },
    ...reportColumns(candidates),
  ];
  const latest = pins.findLast(({ name }) => name === pin);
  const passingFirst = [...candidates.entries()].sort(([, a], [, b]) => Number(b.verdict.ok) - Number(a.verdict.ok));
  return (
    <>
      <Card
        title={`Lift on ${decision}`}
        hint={`over ${reference}${done ? "" : ", so far"}`}
        aside={<span class="muted small">To pass, a band must clear the dashed line</span>}
      >
        <Narrowing evaluation={evaluation} />
        <Table columns={columns} rows={candidates} />
      </Card>
      {done && notPromotable && <Notice tone="info">{notPromotable}</Notice>}
      {done &&
        passingFirst.map(([i, candidate]) => (
          <VerdictCard
            key={candidate.spec}
            evaluation={evaluation}
            candidate={candidate}
            color={seriesColor(i)}
            latest={latest}
          />
        ))}
    </>
  );
}
