/** A figure without evidence shows as a dash, never as zero. */

import type { Interval } from "../../learning/index.ts";

const DASH = "–";

function formatter(options: Intl.NumberFormatOptions): (value: number | null | undefined) => string {
  const { format } = new Intl.NumberFormat("en", options);
  return (value) => (value == null ? DASH : format(value).replace("-", "−"));
}

const PRECISE = { minimumFractionDigits: 3, maximumFractionDigits: 3 };
const fixed = formatter(PRECISE);
const small = formatter({ maximumSignificantDigits: 2 });

export const count = formatter({ maximumFractionDigits: 0 });
export const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });
export const percent = formatter({ style: "percent", minimumFractionDigits: 1 });

/** An axis of steps has ticks between whole numbers while there are few. */
export function stepTick(steps: number): string {
  return Number.isInteger(steps) ? compact(steps) : "";
}

/** Three decimals, and more for a reward as rare as a click. */
export function figure(value: number | undefined): string {
  const rounded = value === undefined ? undefined : Number(value.toFixed(9)) + 0;
  return rounded && Math.abs(rounded) < 0.01 ? small(rounded) : fixed(rounded);
}

export function signed(value: number | undefined): string {
  return value !== undefined && value > 1e-9 ? `+${figure(value)}` : figure(value);
}

export function range(interval: Interval | undefined): string {
  return interval ? `${signed(interval.lower)} to ${signed(interval.upper)}` : DASH;
}

export function counted(number: number, noun: string): string {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

const WITHIN_YEAR: Intl.DateTimeFormatOptions = {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
};
const THIS_YEAR = new Intl.DateTimeFormat("en", WITHIN_YEAR);
const OTHER_YEAR = new Intl.DateTimeFormat("en", { ...WITHIN_YEAR, year: "numeric" });

export function moment(at: number): string {
  return (new Date(at).getFullYear() === new Date().getFullYear() ? THIS_YEAR : OTHER_YEAR).format(at);
}

/** The time of day, with the part of a second if there is one. */
export function clock(at: Date): string {
  return at.toTimeString().slice(0, 8) + String(at.getMilliseconds() / 1000).slice(1);
}
