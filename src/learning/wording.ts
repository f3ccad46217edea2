/** How figures read in warnings and reasons. */

/** Rounded, with its digits grouped. `Intl.NumberFormat` takes 20 ms to start, which a short command would feel. */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function figure(value: number): string {
  return String(Number(value.toPrecision(3)));
}

export function signed(value: number): string {
  return value > 0 ? `+${figure(value)}` : figure(value);
}

export function percent(share: number): string {
  return `${figure(share * 100)}%`;
}
