import type { ComponentChildren, VNode } from "preact";
import type { ExecutionSummary } from "../../../index.ts";
import type { ExecutionPage } from "../../protocol.ts";
import { useQuery } from "../client.ts";
import { counted } from "../format.ts";
import { Empty } from "../parts/empty.tsx";
import { Time } from "../parts/marks.tsx";
import { Notice } from "../parts/notice.tsx";
import { Pager } from "../parts/pager.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { here, href, useParams } from "../route.ts";
import { opening } from "./links.ts";
import { Status } from "./status.tsx";

const FILTERS = ["flow", "status", "parentId", "after"];

/** The store pages only towards older executions, so the way back is remembered: each page's path gives its `after`. */
const cameFrom = new Map<string, string | undefined>();

/** A name that may be long, in full under the pointer. */
function clipped(name: string | undefined, tone: string = "", otherwise?: string): VNode {
  return (
    <span class={`${tone} clip short`} title={name}>
      {name ?? otherwise}
    </span>
  );
}

function columnsOf(open: string | null): Column<ExecutionSummary>[] {
  return [
    {
      title: "Execution",
      cell: ({ id }) => (
        <a class="cover clip" href={opening(id)} title={id} aria-current={id === open ? "true" : undefined} data-row>
          <code>{id}</code>
        </a>
      ),
    },
    { title: "Status", cell: ({ status }) => <Status of={status} /> },
    { title: "Flow", cell: ({ flow }) => clipped(flow) },
    { title: "Version", kind: "extra", cell: ({ version }) => clipped(version, "muted") },
    { title: "Principal", kind: "extra", cell: ({ principal }) => clipped(principal?.id, "muted", "host") },
    { title: "Started", kind: "extra", cell: ({ startedAt }) => <Time at={startedAt} /> },
    { title: "Last change", kind: "extra", cell: ({ updatedAt }) => <Time at={updatedAt} /> },
  ];
}

/** `children` stand above the list, and wait for it, so that their requests cannot hold it up. */
export function List({ children }: { children: ComponentChildren }): VNode | null {
  const params = useParams();
  const filter = Object.fromEntries(FILTERS.map((name) => [name, params.get(name) ?? undefined]));
  const path = href("/executions", filter);
  const { data, error, stale } = useQuery<ExecutionPage>(path, { live: true });
  if (!data) return error ? <Notice tone="bad">{error}</Notice> : null;
  const { executions, more } = data;
  if (executions.length === 0 && !stale) return <None filtered={path !== "/executions"} />;
  const after = more && !stale ? executions.at(-1)?.id : undefined;
  if (after) cameFrom.set(href("/executions", { ...filter, after }), filter.after);
  return (
    <>
      {error && <Notice tone="bad">{error}</Notice>}
      {children}
      {filter.parentId && (
        <Notice tone="info">
          Children of <code>{filter.parentId}</code>.{" "}
          <a href={here({ parentId: undefined, after: undefined })}>Show all</a>
        </Notice>
      )}
      <section class="card list" aria-label="Executions" aria-busy={stale}>
        <Table key={filter.after} columns={columnsOf(params.get("id"))} rows={executions} keyOf={({ id }) => id} />
        <Pager
          keyed
          back={["Newer", filter.after && here({ after: cameFrom.get(path) })]}
          on={["Older", after && here({ after })]}
        >
          {counted(executions.length, "execution")}
        </Pager>
      </section>
    </>
  );
}

function None({ filtered }: { filtered: boolean }): VNode {
  return filtered ? (
    <Empty icon="list" title="No execution matches">
      <p>
        A flow's name must match in full. <a href="/executions">Clear the filters.</a>
      </p>
    </Empty>
  ) : (
    <Empty icon="list" title="No executions yet">
      <p>Run a flow on this store, and it will show here as it goes.</p>
      <pre>{"await loom.run(support, ticket, { id: ticket.id });"}</pre>
    </Empty>
  );
}
