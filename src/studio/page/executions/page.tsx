import type { VNode } from "preact";
import type { Approval } from "../../protocol.ts";
import { useQuery } from "../client.ts";
import { Card } from "../parts/card.tsx";
import { Field, submitted, useDraft } from "../parts/form.tsx";
import { Time } from "../parts/marks.tsx";
import { Notice } from "../parts/notice.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { go, useParams } from "../route.ts";
import { Detail } from "./detail.tsx";
import { opening } from "./links.ts";
import { List } from "./list.tsx";
import { STATUS_TONES } from "./status.tsx";

const PENDING: Column<Approval>[] = [
  {
    title: "Execution",
    cell: (row) => (
      <a class="cover clip" href={opening(row.executionId)} data-row>
        <code>{row.executionId}</code>
      </a>
    ),
  },
  { title: "Action", cell: (row) => <strong class="clip">{row.action}</strong> },
  { title: "Description", kind: "prose", cell: (row) => <span class="muted">{row.description}</span> },
  { title: "Since", cell: (row) => <Time at={row.requestedAt} /> },
];

export function ExecutionsPage(): VNode {
  const id = useParams().get("id");
  const sought = useDraft();
  return (
    <div class={id === null ? "executions" : "executions split"}>
      <div class="stack">
        <div class="filters">
          <form class="field" onSubmit={submitted(() => go(opening(sought.value)))}>
            <label for="sought">Open by id</label>
            <input
              id="sought"
              placeholder="Exact id"
              title="Find an execution (/)"
              autocomplete="off"
              aria-keyshortcuts="/"
              {...sought}
            />
          </form>
          <Field name="flow" label="Flow" type="text" fallback="Any" clears="after" />
          <Field name="status" label="Status" fallback="Any" choices={Object.keys(STATUS_TONES)} clears="after" />
        </div>
        <List>{id === null && <Pending />}</List>
      </div>
      {id !== null && <Detail id={id} />}
    </div>
  );
}

function Pending(): VNode | null {
  const { data: approvals = [], error } = useQuery<Approval[]>("/approvals", { live: true });
  if (error) return <Notice tone="bad">Approvals cannot be listed. {error}</Notice>;
  if (approvals.length === 0) return null;
  return (
    <div class="pending">
      <Card title="Waiting for approval" hint="newest first; open one to answer it">
        <Table columns={PENDING} rows={approvals} keyOf={(row) => row.executionId + row.selectionId} />
      </Card>
    </div>
  );
}
