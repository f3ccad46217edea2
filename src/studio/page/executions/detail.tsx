import type { VNode } from "preact";
import type { ExecutionSummary } from "../../../index.ts";
import type { ExecutionDetail, GovernedRun } from "../../protocol.ts";
import { useQuery } from "../client.ts";
import { Facts } from "../parts/card.tsx";
import { Icon } from "../parts/icon.tsx";
import { Time } from "../parts/marks.tsx";
import { Notice } from "../parts/notice.tsx";
import { href, useParams } from "../route.ts";
import { ApprovalCard } from "./approval.tsx";
import { opening } from "./links.ts";
import { Status } from "./status.tsx";
import { Timeline } from "./timeline.tsx";
import { Turns } from "./turns.tsx";

export function Detail({ id }: { id: string }): VNode {
  const params = useParams();
  const path = href("/execution", { id, show: params.getAll("show"), from: params.getAll("from") });
  const { data, error, stale } = useQuery<ExecutionDetail>(path, { live: true });
  return (
    <article class="stack" aria-label="The open execution" aria-busy={stale}>
      <header class="heading">
        <h1>{data?.execution.id ?? id}</h1>
        {data && <Status of={data.execution.status} />}
        <span class="grow" />
        <a
          class="button quiet"
          href={opening(undefined)}
          aria-label="Close"
          title="Close (Escape)"
          aria-keyshortcuts="Escape"
        >
          <Icon name="cross" />
        </a>
      </header>
      {error && <Notice tone="bad">{error}</Notice>}
      {data && <Contents key={data.execution.id} detail={data} />}
    </article>
  );
}

function Contents({ detail }: { detail: ExecutionDetail }): VNode {
  const { execution, hasChildren } = detail;
  const { id, flow, version, principal, parentId, startedAt, updatedAt, wakeAt } = execution;
  return (
    <>
      <Facts
        of={{
          Flow: <a href={href("/executions", { flow, id })}>{flow}</a>,
          Version: version,
          Started: <Time at={startedAt} />,
          "Last change": <Time at={updatedAt} />,
          Wakes: wakeAt && <Time at={wakeAt} />,
          Principal: principal && `${principal.id} of ${principal.tenant}`,
          Parent: parentId && <a href={opening(parentId)}>{parentId}</a>,
          Children: hasChildren ? <a href={href("/executions", { parentId: id, id })}>List them</a> : undefined,
        }}
      />
      <Governance execution={execution} />
      <Timeline detail={detail} />
    </>
  );
}

/** Asked for after the timeline, which a long or unreadable run record must not hold up. */
function Governance({ execution: { id, status } }: { execution: ExecutionSummary }): VNode {
  const live = status !== "completed" && status !== "cancelled";
  const { data: run, error } = useQuery<GovernedRun>(href("/run", { id }), { live });
  return (
    <>
      {run?.approvals.map((approval) => (
        <ApprovalCard key={approval.selectionId} approval={approval} />
      ))}
      {error && !run && (
        <Notice tone="bad" title="The run record cannot be read">
          <p>{error}</p>
        </Notice>
      )}
      {run && run.turns.length > 0 && <Turns run={run} />}
    </>
  );
}
