import type { VNode } from "preact";
import type { DatedSummary } from "../../protocol.ts";
import type { SummaryRequest } from "../../requests.ts";
import { refresh } from "../client.ts";
import { compact, moment } from "../format.ts";
import { Job, useReading } from "../job.ts";
import {
  type Decision,
  NoDecision,
  RewardFields,
  rewardParams,
  rewardSettings,
  useDecision,
  wholeLog,
} from "../log-summary.tsx";
import { Icon } from "../parts/icon.tsx";
import { JobStatus } from "../parts/job-status.tsx";
import { Notice } from "../parts/notice.tsx";
import { Rail } from "../parts/rail.tsx";
import { href, useParams } from "../route.ts";
import { DecisionReport } from "./report.tsx";

/** One decision read again, under reward settings of the user's. */
const rescored = new Job<SummaryRequest, DatedSummary>("/summary");

export function DecisionsPage(): VNode {
  const { state, decision } = useDecision();
  const { result: summary } = state;
  const status = <JobStatus state={state} onCancel={() => wholeLog.cancel()} onRetry={refresh} />;
  if (!summary || !decision) {
    return (
      <div class="stack">
        {status}
        {summary && <NoDecision summary={summary} />}
      </div>
    );
  }
  const items = summary.decisions.map(({ name, steps, failingChecks }) => ({
    name,
    to: href("/decisions", { decision: name }),
    detail: (
      <>
        {failingChecks.length > 0 && (
          <span class="warn row" role="img" aria-label="A check fails" title="A check fails">
            <Icon name="warning" />
          </span>
        )}
        {compact(steps)}
      </>
    ),
  }));
  return (
    <div class="sided">
      <aside class="stack">
        <Rail title="Decisions" items={items} current={decision.name} />
        <h2 class="caption">Reward</h2>
        <div class="fields">
          <RewardFields decision={decision} />
        </div>
      </aside>
      <div class="stack">
        {status}
        <Chosen whole={summary} decision={decision} />
      </div>
    </div>
  );
}

function Chosen({ whole, decision }: { whole: DatedSummary; decision: Decision }): VNode {
  const params = useParams();
  const { name } = decision;
  const custom = Object.keys(rewardParams(params)).length > 0;
  const state = useReading(rescored, custom ? { decision: name, ...rewardSettings(params) } : undefined, {
    fresh: true,
  });
  const summary = custom ? state.result : whole;
  const shown = summary?.decisions.find((each) => each.name === name);
  return (
    <>
      <header class="heading">
        <h1>{name}</h1>
        <span class="muted grow">{summary && `as read on ${moment(summary.readAt)}`}</span>
        <a class="button primary" href={href("/evaluate", { decision: name, ...rewardParams(params) })}>
          Evaluate a policy
        </a>
      </header>
      <JobStatus state={state} onCancel={() => rescored.cancel()} onRetry={refresh} />
      {summary?.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      {shown && <DecisionReport decision={shown} />}
      {summary && !shown && <Notice tone="info">No step of this decision is old enough for these settings.</Notice>}
    </>
  );
}
