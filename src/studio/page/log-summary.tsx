/** What the Decisions and Evaluate pages share: the log's decisions, and what counts as their reward. */

import type { VNode } from "preact";
import type { DecisionSummary } from "../../learning/index.ts";
import type { DatedSummary } from "../protocol.ts";
import type { SummaryRequest } from "../requests.ts";
import { Job, type JobState, useReading } from "./job.ts";
import { Empty } from "./parts/empty.tsx";
import { Field } from "./parts/form.tsx";
import { type Params, useParams } from "./route.ts";

export type Decision = DecisionSummary<unknown>;

const REWARD_PARAMS = ["outcome", "missingReward", "minAgeHours", "discount", "least", "greatest"];

export const wholeLog = new Job<SummaryRequest, DatedSummary>("/summary");

/** The whole log's summary, and in it the decision that the address names, or else the busiest. */
export function useDecision(): { state: JobState<DatedSummary>; decision?: Decision } {
  const state = useReading(wholeLog, {}, { fresh: true });
  const wanted = useParams().get("decision");
  return { state, decision: state.result?.decisions.find(({ name }) => name === (wanted ?? name)) };
}

export function numberIn(params: URLSearchParams, name: string): number | undefined {
  return params.has(name) ? Number(params.get(name)) : undefined;
}

export function rewardParams(params: URLSearchParams): Params {
  return Object.fromEntries([...params].filter(([name]) => REWARD_PARAMS.includes(name)));
}

export function rewardSettings(params: URLSearchParams): SummaryRequest {
  const [least, greatest] = [numberIn(params, "least"), numberIn(params, "greatest")];
  return {
    outcome: params.get("outcome") ?? undefined,
    missingReward: numberIn(params, "missingReward"),
    minAgeHours: numberIn(params, "minAgeHours"),
    discount: numberIn(params, "discount"),
    rewardRange: (least ?? greatest) === undefined ? undefined : [least ?? 0, greatest ?? 1],
  };
}

export function RewardFields({ decision: { outcomes } }: { decision: Decision }): VNode {
  const only = outcomes.length > 1 ? "Choose one" : (outcomes[0] ?? "none");
  return (
    <>
      <Field name="outcome" label="Outcome" fallback={only} choices={outcomes.length > 1 ? outcomes : []} />
      <Field name="missingReward" label="Silence scores" fallback="skipped" />
      <Field name="minAgeHours" label="Older than, hours" fallback="0" />
      <Field name="discount" label="Discount" fallback="1" />
      <Field name="least" label="Least reward" fallback="0" />
      <Field name="greatest" label="Greatest reward" fallback="1" />
    </>
  );
}

export function NoDecision({ summary }: { summary: DatedSummary }): VNode {
  const wanted = useParams().get("decision");
  if (summary.decisions.length > 0) {
    return (
      <Empty icon="chart" title={`This log has no decision "${wanted}"`}>
        <p>
          The link may be for another store. <a href={location.pathname}>See the decisions that are here.</a>
        </p>
      </Empty>
    );
  }
  return (
    <Empty icon="chart" title="No decisions yet">
      <p>Make a choice with a policy inside a flow, and record how it turned out. Both will show here.</p>
      <pre>
        {`const model = await decideWithPolicy(
  ctx, "route", uniform(), { topic }, ["small", "large"]);

await loom.recordOutcome(id, { decisionId: "route", key: "csat", score });`}
      </pre>
    </Empty>
  );
}
