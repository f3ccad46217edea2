import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { duration } from "../../duration.ts";
import type { GovernedRun, TurnRow } from "../../protocol.ts";
import { count, counted, percent } from "../format.ts";
import { Badge, type Tone } from "../parts/badge.tsx";
import { Card } from "../parts/card.tsx";
import { type Column, Table } from "../parts/table.tsx";

const AT_FIRST = 25;
const TONES: Record<string, Tone> = { executed: "good", failed: "bad", open: "info" };

function tokens(used: number | null | undefined): string {
  return used === null ? "unreported" : count(used);
}

function selector({ record, fallback }: TurnRow): VNode {
  const strategy = record?.fell_back_to ?? record?.strategy ?? "–";
  if (fallback === undefined) return <>{strategy}</>;
  return (
    <>
      <span class="warn">Fell back to {strategy}</span>
      <p class="muted small">{fallback}</p>
    </>
  );
}

function ending({ outcome, reason, state }: TurnRow): VNode {
  return (
    <>
      <span title={state && `The selection is ${state}`}>
        <Badge tone={TONES[outcome ?? "open"] ?? "warn"}>{outcome ?? "open"}</Badge>
      </span>
      {reason && <p class="muted small">{reason}</p>}
    </>
  );
}

const COLUMNS: Column<TurnRow>[] = [
  { title: "Turn", cell: (row) => <span class="muted">{row.turn ?? "now"}</span> },
  {
    title: "Action",
    cell: (row) => (
      <strong class="clip" title={row.action}>
        {row.action ?? "–"}
      </strong>
    ),
  },
  { title: "Selector", kind: "prose", cell: selector },
  { title: "Confidence", kind: "number", cell: (row) => percent(row.confidence) },
  { title: "Took", kind: "number", cell: ({ record }) => (record ? duration(record.latency_ms) : "–") },
  {
    title: "Tokens in",
    kind: "number",
    cell: ({ usage, record }) => tokens(usage ? usage.inputTokens : record?.input_tokens),
  },
  {
    title: "Out",
    kind: "number",
    cell: ({ usage, record }) => tokens(usage ? usage.outputTokens : record?.output_tokens),
  },
  { title: "Outcome", kind: "prose", cell: ending },
];

export function Turns({ run: { turns, usage } }: { run: GovernedRun }): VNode {
  const [all, setAll] = useState(false);
  const fallbacks = turns.filter(({ fallback }) => fallback !== undefined).length;
  const spent = `${counted(usage.modelCalls, "model call")}, ${tokens(usage.inputTokens)} tokens in and ${tokens(usage.outputTokens)} out`;
  const more = !all && turns.length > AT_FIRST && (
    <button type="button" onClick={() => setAll(true)}>
      Show all {count(turns.length)}
    </button>
  );
  return (
    <Card title="Selections" hint={`${counted(fallbacks, "fallback")} · finished turns took ${spent}`} aside={more}>
      <Table columns={COLUMNS} rows={all ? turns : turns.slice(-AT_FIRST)} />
    </Card>
  );
}
