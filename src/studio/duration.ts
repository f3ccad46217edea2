const UNITS = [
  [86_400_000, "d"],
  [3_600_000, "h"],
  [60_000, "min"],
  [1000, "s"],
] as const;

/** In the largest unit that fits, as a timeline shows it. */
export function duration(ms: number): string {
  const [size, unit] = UNITS.find(([length]) => ms >= length) ?? [1, "ms"];
  return `${Number((Math.max(0, ms) / size).toFixed(1))} ${unit}`;
}
