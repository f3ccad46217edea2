import type { EvaluationReport } from "../../../learning/index.ts";
import { figure, range, signed } from "../format.ts";
import { IntervalBar, reachOf } from "./marks.tsx";
import type { Column } from "./table.tsx";

interface Reported {
  readonly report: EvaluationReport<unknown>;
}

/** An estimate and its lift, with every row's interval on one scale. */
export function reportColumns(rows: readonly Reported[]): Column<Reported>[] {
  const reach = reachOf(rows.map(({ report }) => report.liftInterval));
  return [
    { title: "Estimate", kind: "number", cell: ({ report }) => figure(report.estimatedValue) },
    { title: "Lift", kind: "number", cell: ({ report }) => <strong>{signed(report.lift)}</strong> },
    { title: "Interval", kind: "number", cell: ({ report }) => range(report.liftInterval) },
    {
      title: "Worse · Better",
      kind: "axis",
      cell: ({ report }) => <IntervalBar of={report.liftInterval} lift={report.lift} reach={reach} />,
    },
  ];
}
