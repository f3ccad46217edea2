export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] as number;
}

export function median(values: readonly number[]): number {
  return quantile(values, 0.5);
}

/** Three significant digits, which is all that a timing can claim. */
export function rounded(value: number): number {
  return Number(value.toPrecision(3));
}

/** Calls `work` with 0, 1, 2 and so on, `lanes` at a time, for as long as `more` says. Gives the number of calls. */
export async function inLanes(
  lanes: number,
  more: (n: number) => boolean,
  work: (n: number) => Promise<unknown>,
): Promise<number> {
  let next = 0;
  const lane = async (): Promise<void> => {
    while (more(next)) await work(next++);
  };
  await Promise.all(Array.from({ length: lanes }, lane));
  return next;
}
