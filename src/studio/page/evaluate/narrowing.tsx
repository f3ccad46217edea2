import { areaY, dot, gridY, lineY, type PlotOptions, pointer, ruleY, tip } from "@observablehq/plot";
import type { VNode } from "preact";
import type { Evaluation, Look } from "../../protocol.ts";
import { visibleLine } from "../../visible-text.ts";
import { counted, range, signed, stepTick } from "../format.ts";
import { Chart } from "../parts/chart.tsx";
import { seriesColor } from "../parts/marks.tsx";

/** The earliest intervals span every possible lift. The axis fits those from this share of the steps on. */
const SETTLED = 0.12;

interface Point extends Look {
  readonly label: string;
  readonly color: string;
}

function optionsOf({ candidates, minLift }: Evaluation): PlotOptions {
  const series = candidates.map(({ label, looks }, i) =>
    looks.map((look): Point => ({ ...look, label, color: seriesColor(i) })),
  );
  const points = series.flat();
  const settled = series.flatMap((looks) => looks.filter(({ steps }) => steps >= SETTLED * (looks.at(-1)?.steps ?? 0)));
  const ends = [0, minLift, ...settled.flatMap(({ lower, lift, upper }) => [lower, lift, upper])];
  const line = { x: "steps", z: "color", stroke: "color", clip: true } as const;
  const title = (point: Point): string =>
    `${visibleLine(point.label.slice(0, 100))}\nafter ${counted(point.steps, "step")}\nlift ${signed(point.lift)}\n${range(point)}`;
  return {
    marginBottom: 42,
    marginLeft: 56,
    color: { type: "identity" },
    x: {
      label: "steps evaluated",
      labelArrow: "none",
      labelAnchor: "center",
      tickSize: 0,
      tickFormat: stepTick,
      zero: true,
    },
    y: {
      label: null,
      tickSize: 0,
      ticks: 6,
      tickFormat: (lift: number) => (lift === 0 ? "0" : signed(lift).replace(/\.?0+$/, "")),
      domain: [Math.min(...ends), Math.max(...ends)],
      inset: 10,
    },
    marks: [
      gridY({ ticks: 6 }),
      areaY(points, { x: "steps", y1: "lower", y2: "upper", z: "color", fill: "color", fillOpacity: 0.16, clip: true }),
      lineY(points, { ...line, y: "lower", strokeWidth: 1, strokeOpacity: 0.6 }),
      lineY(points, { ...line, y: "lift", strokeWidth: 2 }),
      ruleY([minLift], { stroke: "var(--text)", strokeDasharray: "4 4", strokeOpacity: 0.7 }),
      dot(
        series.flatMap((looks) => looks.slice(-1)),
        { x: "steps", y: "lift", fill: "color", r: 3.5 },
      ),
      tip(points, pointer({ x: "steps", y: "lift", title, lineHeight: 1.3 })),
    ],
  };
}

export function Narrowing({ evaluation }: { evaluation: Evaluation }): VNode {
  if (evaluation.candidates.every(({ looks }) => looks.length === 0)) {
    return <p class="blank">No step has given an interval yet.</p>;
  }
  const label = "The gate's interval for each candidate, as steps accumulate";
  return <Chart label={label} height={290} options={() => optionsOf(evaluation)} inputs={[evaluation]} />;
}
