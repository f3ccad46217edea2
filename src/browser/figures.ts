import type { MetricData, TableData, TrendData } from "../signals/experience.ts";
import { html, svg } from "./element.ts";

export type Format = (value: number) => string;

export function renderMetric({ value, unit, note }: MetricData, format: Format): HTMLElement[] {
  const figure = html("p", { class: "loom-value" }, [format(value), unit && html("small", {}, [` ${unit}`])]);
  return note ? [figure, html("p", { class: "loom-note" }, [note])] : [figure];
}

export function renderTable({ columns, rows }: TableData, title: string, format: Format): HTMLElement {
  const styles = columns.map((_, i) => ({
    class: rows.some((row) => typeof row[i] === "number") ? "loom-number" : "",
  }));
  const head = columns.map((column, i) => html("th", { scope: "col", ...styles[i] }, [column]));
  const body = rows.map((row) =>
    html(
      "tr",
      {},
      row.map((cell, i) => html("td", { ...styles[i] }, [typeof cell === "number" ? format(cell) : (cell ?? "")])),
    ),
  );
  const table = html("table", { "aria-label": title }, [
    html("thead", {}, [html("tr", {}, head)]),
    html("tbody", {}, body),
  ]);
  // A keyboard can only scroll what it can focus.
  return html("div", { class: "loom-scroll", role: "group", "aria-label": title, tabindex: 0 }, [table]);
}

/** A line for the eye, and the same values as a table for everyone. */
export function renderTrend({ points, unit }: TrendData, title: string, format: Format, more: string): HTMLElement[] {
  const low = points.reduce((least, { value }) => Math.min(least, value), Infinity);
  const high = points.reduce((most, { value }) => Math.max(most, value), -Infinity);
  const height = (value: number): number => (high > low ? (100 * (high - value)) / (high - low) : 50);
  // One point is drawn as a level line.
  const line = (points.length === 1 ? [...points, ...points] : points)
    .map(({ value }, i, all) => `${(100 * i) / (all.length - 1)},${height(value)}`)
    .join(" ");
  const axis = (name: string, labels: (string | undefined)[]): HTMLElement =>
    html(
      "div",
      { class: name },
      labels.map((label) => html("span", {}, [label])),
    );
  const chart = html("div", { class: "loom-chart", "aria-hidden": "true" }, [
    axis("loom-y", points.length > 0 ? [high, low].map((value) => `${format(value)} ${unit ?? ""}`) : []),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, [svg("polyline", { points: line })]),
    axis("loom-x", [points[0]?.label, points.at(-1)?.label]),
  ]);
  const values = { columns: [title, unit ?? more], rows: points.map(({ label, value }) => [label, value]) };
  return [chart, html("details", {}, [html("summary", {}, [more]), renderTable(values, title, format)])];
}
