import type { VNode } from "preact";
import type { ExperimentDefinition, VariantRow, VariantsReport } from "../../../ui/index.ts";
import { refresh, useQuery } from "../client.ts";
import { count, counted, moment, signed } from "../format.ts";
import { Job, useReading } from "../job.ts";
import { Badge } from "../parts/badge.tsx";
import { Card, Facts } from "../parts/card.tsx";
import { Empty } from "../parts/empty.tsx";
import { JobStatus } from "../parts/job-status.tsx";
import { Notice, Sentences } from "../parts/notice.tsx";
import { Rail } from "../parts/rail.tsx";
import { reportColumns } from "../parts/report-columns.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { href, useParams } from "../route.ts";

const reporting = new Job<{ name: string }, VariantsReport>("/experiment");

export function ExperimentsPage(): VNode | null {
  const { data: experiments, error } = useQuery<ExperimentDefinition[]>("/experiments");
  const wanted = useParams().get("name");
  if (error) return <Notice tone="bad">{error}</Notice>;
  if (!experiments) return null;
  if (experiments.length === 0) {
    return (
      <Empty icon="flask" title="No experiments yet">
        <p>An experiment shows here once it has assigned its first viewer.</p>
        <pre>
          {`const layout = experiment(loom, {
  name: "layout", variants: ["flat", "tabs"], pseudonymKey });

const { variant, view } = await layout.assign(viewer, { nodes });`}
        </pre>
      </Empty>
    );
  }
  const newestFirst = experiments.toReversed();
  const chosen = newestFirst.find(({ name }) => name === (wanted ?? name));
  const items = newestFirst.map(({ name, variants }) => ({
    name,
    to: href("/experiments", { name }),
    detail: counted(variants.length, "variant"),
  }));
  return (
    <div class="sided">
      <Rail title="Experiments" items={items} current={chosen?.name} />
      {chosen ? (
        <Experiment definition={chosen} />
      ) : (
        <Empty icon="flask" title={`This store has no experiment "${wanted}"`}>
          <p>The link may be for another store. Pick one from the list.</p>
        </Empty>
      )}
    </div>
  );
}

function Experiment({ definition }: { definition: ExperimentDefinition }): VNode {
  const { name, startedAt, outcomes, weights, thresholds } = definition;
  const state = useReading(reporting, { name });
  return (
    <div class="stack">
      <header class="heading">
        <h1>{name}</h1>
        <span class="muted grow">since {moment(startedAt)}</span>
        <a class="button" href={href("/decisions", { decision: name })}>
          Traffic over time
        </a>
      </header>
      <JobStatus state={state} onCancel={() => reporting.cancel()} onRetry={refresh} />
      {state.result && <Variants report={state.result} />}
      <Card title="Terms">
        <div class="body">
          <Facts
            of={{
              Outcomes: outcomes.join(", ") || "none",
              "Reward weights": Object.entries(weights)
                .map((entry) => entry.join(" "))
                .join(", "),
              "Fewest steps": count(thresholds.minSteps),
              "Least lift": signed(thresholds.minLift),
            }}
          />
        </div>
      </Card>
    </div>
  );
}

function Variants({ report: { rows, winner, reasons } }: { report: VariantsReport }): VNode {
  const won = rows.find(({ variant }) => variant === winner)?.report;
  const standing = ({ variant, verdict, report }: VariantRow): VNode => {
    if (variant === winner) return <Badge tone="good">Winner</Badge>;
    if (verdict.ok) return <Badge tone="info">Passes</Badge>;
    return <Badge>{(report.liftInterval?.upper ?? 0) < 0 ? "Worse" : "Undecided"}</Badge>;
  };
  const columns: Column<VariantRow>[] = [
    { title: "Variant", cell: ({ variant }) => <strong>{variant}</strong> },
    { title: "Served", kind: "number", cell: ({ served }) => count(served) },
    { title: "Settled", kind: "number", cell: ({ settled }) => count(settled) },
    ...reportColumns(rows),
    { title: "Gate", cell: standing },
  ];
  return (
    <>
      <Notice tone={won ? "good" : "info"} title={won ? `${winner} wins` : "No winner yet"}>
        {won && (
          <p>Shown to everyone, its lift over the mix so far would be at least {signed(won.liftInterval?.lower)}.</p>
        )}
        <Sentences of={reasons} />
      </Notice>
      <Card title="Variants" hint="each as if it were always shown, against the mix that was">
        <Table columns={columns} rows={rows} />
      </Card>
    </>
  );
}
