/** The small drawings that stand in tables. */

import type { VNode } from "preact";
import type { Interval } from "../../../learning/index.ts";
import { moment, range } from "../format.ts";

export const SERIES = 8;

export function seriesColor(index: number): string {
  return index < SERIES ? `var(--series-${index})` : "var(--faint)";
}

export function Swatch({ color, children }: { color: string; children: string }): VNode {
  return (
    <span class="swatch" title={children}>
      <i style={{ background: color }} />
      <span class="clip">{children}</span>
    </span>
  );
}

export function Bar({ share, color }: { share: number; color: string }): VNode {
  return (
    <span class="bar">
      <i style={{ width: `${share * 100}%`, background: color }} />
    </span>
  );
}

/** The half-width of an axis that holds all of these. */
export function reachOf(intervals: readonly (Interval | undefined)[]): number {
  return Math.max(1e-9, ...intervals.flatMap((each) => (each ? [-each.lower, each.upper] : [])));
}

export function IntervalBar({ of, lift, reach }: { of?: Interval; lift?: number; reach: number }): VNode | null {
  if (!of) return null;
  const place = (value: number): string => `${50 + 48 * Math.max(-1, Math.min(1, value / reach))}%`;
  const tone = of.lower > 0 ? "good" : of.upper < 0 ? "bad" : "plain";
  return (
    <svg class={`interval ${tone}`} role="img" aria-label={range(of)}>
      <line class="zero" x1="50%" x2="50%" y1="0" y2="100%" />
      <line class="span" x1={place(of.lower)} x2={place(of.upper)} y1="50%" y2="50%" />
      {lift !== undefined && <circle cx={place(lift)} cy="50%" r="3.5" />}
    </svg>
  );
}

export function Time({ at }: { at: number }): VNode {
  const exact = new Date(at).toISOString();
  return (
    <time dateTime={exact} title={exact}>
      {moment(at)}
    </time>
  );
}
