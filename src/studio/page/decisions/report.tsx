import type { VNode } from "preact";
import type { FailingCheck } from "../../../learning/index.ts";
import { actionText, MAX_ROWS } from "../../wording.ts";
import { count, figure, percent } from "../format.ts";
import type { Decision } from "../log-summary.tsx";
import { Card, Facts } from "../parts/card.tsx";
import { Bar, Swatch, seriesColor } from "../parts/marks.tsx";
import { Notice, Sentences } from "../parts/notice.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { OverTime } from "./over-time.tsx";

const CHECKS: Record<FailingCheck["check"], string> = {
  alternatives: "Some steps had no choice",
  propensities: "Propensities are missing",
  explored: "The log never explored",
  weights: "Propensities look wrong",
  rewards: "There is no reward to learn from",
  missingRewards: "Rewards go missing unevenly",
  rewardRange: "Rewards are out of range",
};

const ACTIONS: Column<Decision["actions"][number]>[] = [
  { title: "Action", cell: (row, i) => <Swatch color={seriesColor(i)}>{actionText(row.action)}</Swatch> },
  { title: "Traffic", kind: "wide", cell: (row, i) => <Bar share={row.share} color={seriesColor(i)} /> },
  { title: "Share", kind: "number", cell: (row) => percent(row.share) },
  { title: "Steps", kind: "number", cell: (row) => count(row.steps) },
  { title: "Rewarded", kind: "number", cell: (row) => count(row.rewarded) },
  { title: "Coverage", kind: "number", cell: (row) => percent(row.coverage) },
  { title: "Mean reward", kind: "number", cell: (row) => figure(row.meanReward) },
];

const POLICIES: Column<Decision["policies"][number]>[] = [
  { title: "Policy", cell: (row) => row.id },
  { title: "Version", kind: "wide", cell: (row) => <code>{row.version}</code> },
  { title: "Steps", kind: "number", cell: (row) => count(row.steps) },
];

function cut(rows: readonly unknown[]): string | undefined {
  return rows.length > MAX_ROWS ? `the busiest ${MAX_ROWS} of ${count(rows.length)}` : undefined;
}

export function DecisionReport({ decision }: { decision: Decision }): VNode {
  const { steps, meanReward, coverage, evaluable, failingChecks, actions, policies } = decision;
  return (
    <>
      <Facts
        large
        of={{
          Steps: count(steps),
          "Mean reward": figure(meanReward),
          "Reward coverage": percent(coverage),
          "Can be evaluated": count(evaluable),
          Checks: failingChecks.length ? (
            <span class="warn">{failingChecks.length} failing</span>
          ) : (
            <span class="good">All pass</span>
          ),
        }}
      />
      {failingChecks.map(({ check, message }) => (
        <Notice key={message} tone="warn" title={CHECKS[check]}>
          <Sentences of={[message]} />
        </Notice>
      ))}
      <OverTime decision={decision} />
      <Card
        title="Actions"
        hint={cut(actions) ?? "A mean reflects where each action was sent. Evaluate to compare them."}
      >
        <Table columns={ACTIONS} rows={actions.slice(0, MAX_ROWS)} />
      </Card>
      {policies.length > 0 && (
        <Card title="Policies that wrote the log" hint={cut(policies)}>
          <Table columns={POLICIES} rows={policies.slice(0, MAX_ROWS)} />
        </Card>
      )}
    </>
  );
}
