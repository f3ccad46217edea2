/** Figures as the tables show them. One without evidence stays undefined, and shows as a dash. */

import type { Interval } from "../../learning/index.ts";

/** Four significant digits, without an exponent for the sizes that rewards have. */
export function formatValue(value: number | undefined): string | undefined {
  return value === undefined ? undefined : String(Number(Number(value.toFixed(9)).toPrecision(4)));
}

export function formatLift(lift: number | undefined): string | undefined {
  const text = formatValue(lift === undefined ? undefined : Number(lift.toPrecision(3)));
  return Number(text) > 0 ? `+${text}` : text;
}

export function formatInterval(interval: Interval | undefined): string | undefined {
  return interval && `${formatLift(interval.lower)} to ${formatLift(interval.upper)}`;
}

export function formatShare(share: number | undefined): string | undefined {
  return share === undefined ? undefined : `${(share * 100).toFixed(1)}%`;
}

/** Cells on each side of zero. */
const REACH = 10;
export const INTERVAL_AXIS: string = `${"worse".padEnd(REACH)}0${"better".padStart(REACH)}`;

/** The interval on an axis from `-scale` to `scale`. It touches the zero line only if it holds zero. */
export function drawInterval({ lower, upper }: Interval, lift: number | undefined, scale: number): string {
  const cellOf = (value: number): number =>
    REACH + Math.sign(value) * Math.min(REACH, Math.max(1, Math.round((Math.abs(value) / scale) * REACH) || 0));
  const [from, to] = [cellOf(lower), cellOf(upper)];
  const cells = Array.from({ length: 2 * REACH + 1 }, (_: unknown, i: number): string =>
    i > from && i < to ? "─" : " ",
  );
  cells[REACH] = from < REACH && to > REACH ? "┼" : "│";
  cells[from] = "[";
  cells[to] = "]";
  if (lift !== undefined) cells[cellOf(Number(formatValue(lift)))] = "●";
  return cells.join("");
}
