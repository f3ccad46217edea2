import { dot, gridY, lineY, type Markish, type PlotOptions, rectY, ruleX, ruleY, text } from "@observablehq/plot";
import type { VNode } from "preact";
import type { Traffic } from "../../../learning/index.ts";
import { duration } from "../../duration.ts";
import type { PinRow } from "../../protocol.ts";
import { visibleLine } from "../../visible-text.ts";
import { actionText } from "../../wording.ts";
import { useQuery } from "../client.ts";
import { clock, count, counted, figure, moment, percent, stepTick } from "../format.ts";
import type { Decision } from "../log-summary.tsx";
import { Card } from "../parts/card.tsx";
import { Chart } from "../parts/chart.tsx";
import { SERIES, Swatch, seriesColor } from "../parts/marks.tsx";

/** With fewer periods than this a line alone would hide where its points are. */
const SPARSE = 30;
const TIP = { lineHeight: 1.3 };

interface Period extends Partial<Traffic> {
  readonly action: string;
  readonly color: string;
  readonly from: number;
}

function periodsOf({ actions }: Decision): { named: Period[]; others: Period[] } {
  const named = actions
    .slice(0, SERIES)
    .flatMap(({ action, timeline = [] }, i) =>
      timeline.map((period) => ({ ...period, action: actionText(action), color: seriesColor(i) })),
    );
  const rest = new Map<number, number>();
  for (const { from, steps } of actions.slice(SERIES).flatMap(({ timeline = [] }) => timeline)) {
    rest.set(from, (rest.get(from) ?? 0) + steps);
  }
  const others = [...rest].map(([from, steps]) => ({ from, steps, action: "others", color: seriesColor(SERIES) }));
  return { named, others };
}

function describe({ action, from, steps = 0, rewarded, coverage, meanReward }: Period): string {
  const rewards =
    rewarded === undefined
      ? ""
      : `\n${count(rewarded)} rewarded (${percent(coverage)})\nmean reward ${figure(meanReward)}`;
  return `${visibleLine(action.slice(0, 100))}\n${moment(from)}\n${counted(steps, "step")}${rewards}`;
}

/** Marks where the pin of the same name changed, which is usually why a line does. */
function pinMarks(pins: readonly PinRow[]): Markish[] {
  const label = ({ action, revision }: PinRow): string => `${action} ${revision}`;
  return [
    ruleX(pins, { x: "at", stroke: "var(--text)", strokeDasharray: "3 3", strokeOpacity: 0.6 }),
    text(pins.slice(-1), { x: "at", text: label, frameAnchor: "top", dy: -14, fill: "var(--text)" }),
  ];
}

export function OverTime({ decision }: { decision: Decision }): VNode {
  const { periodMs = 1, firstAt = 0, lastAt = 0, actions } = decision;
  const { named, others } = periodsOf(decision);
  const { data: allPins = [] } = useQuery<PinRow[]>("/pins");
  const pins = allPins.filter(({ name, at }) => name === decision.name && at >= firstAt && at <= lastAt);
  const shown = [decision, pins.length];
  const start = (at: number): number => Math.floor(at / periodMs) * periodMs;
  const x = {
    type: "time",
    domain: [start(firstAt), start(lastAt) + periodMs],
    label: null,
    tickSize: 0,
    tickSpacing: 90,
    // Plot's labels for ticks under a minute apart leave out the hour, and mean nothing at a glance.
    tickFormat: lastAt - firstAt < 600_000 ? clock : undefined,
  } as const;
  const common = { x, color: { type: "identity" }, marginTop: 16, marginRight: 36, marginBottom: 34 } as const;
  const axis = { label: null, tickSize: 0, ticks: 4, nice: true };
  const middle = ({ from }: Period): number => from + periodMs / 2;

  const traffic = (): PlotOptions => ({
    ...common,
    y: { ...axis, tickFormat: stepTick },
    marks: [
      gridY({ ticks: 4 }),
      rectY([...named, ...others], {
        x1: "from",
        x2: ({ from }: Period) => from + periodMs,
        y: "steps",
        fill: "color",
        insetRight: 1.5,
        title: describe,
        tip: TIP,
      }),
      pinMarks(pins),
    ],
  });
  const lines = (y: "meanReward" | "coverage"): PlotOptions => {
    const radius = new Set(named.map(({ from }) => from)).size < SPARSE ? 2.5 : 1.25;
    return {
      ...common,
      y: y === "coverage" ? { ...axis, domain: [0, 1], tickFormat: "%" } : axis,
      marks: [
        gridY({ ticks: 4 }),
        pinMarks(pins),
        ruleY([0], { strokeOpacity: 0.3 }),
        lineY(named, { x: middle, y, z: "color", stroke: "color", strokeWidth: 1.75 }),
        dot(named, { x: middle, y, fill: "color", r: radius, title: describe, tip: TIP }),
      ],
    };
  };
  const legend = [...new Map([...named, ...others].map(({ color, action }) => [color, action]))].map(
    ([color, action]) => (
      <Swatch key={color} color={color}>
        {action}
      </Swatch>
    ),
  );
  const drawn = actions.length > SERIES ? `, for the ${SERIES} busiest actions` : "";
  return (
    <>
      <Card title="Traffic" hint={`steps per ${duration(periodMs)}`} aside={<span class="legend">{legend}</span>}>
        <Chart label="Steps by action over time" height={200} options={traffic} inputs={shown} />
      </Card>
      <div class="pair">
        <Card title="Reward" hint={`mean of rewarded steps${drawn}`}>
          {decision.meanReward === undefined ? (
            <p class="blank">There is no reward to draw yet.</p>
          ) : (
            <Chart
              label="Mean reward by action over time"
              height={190}
              options={() => lines("meanReward")}
              inputs={shown}
            />
          )}
        </Card>
        <Card title="Reward coverage" hint={`share of steps with a reward${drawn}`}>
          <Chart
            label="Reward coverage by action over time"
            height={190}
            options={() => lines("coverage")}
            inputs={shown}
          />
        </Card>
      </div>
    </>
  );
}
