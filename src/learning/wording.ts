/** How figures read in warnings and reasons. */

let grouped: Intl.NumberFormat | undefined;

export function whole(count: number): string {
  grouped ??= new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
  return grouped.format(count);
}

export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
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
