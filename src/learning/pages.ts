import { InvalidInputError } from "../runtime/errors.ts";
import { show } from "../runtime/limits.ts";
import type { Trajectory, TrajectorySource } from "./trajectory.ts";

const PAGE_SIZE = 2048;

/** Any source of trajectories, read a page at a time. */
export async function* pagesOf<A>(
  source: TrajectorySource<A>,
  signal?: AbortSignal,
): AsyncGenerator<readonly Trajectory<A>[]> {
  signal?.throwIfAborted();
  for await (const page of isPaged(source) ? source.pages() : inPages(source, "trajectories")) {
    yield page;
    signal?.throwIfAborted();
  }
}

export function warningsOf(source: TrajectorySource<unknown>): readonly string[] {
  return (isPaged(source) && source.warnings) || [];
}

export function isPaged<Source>(source: Source): source is Extract<Source, { pages: unknown }> {
  return typeof (source as { pages?: unknown } | undefined)?.pages === "function";
}

export async function* inPages<Item>(
  items: Iterable<Item> | AsyncIterable<Item>,
  what: string,
): AsyncGenerator<Item[]> {
  if (typeof items !== "object" || items === null || !(Symbol.iterator in items || Symbol.asyncIterator in items)) {
    throw new InvalidInputError(`Expected an array or a stream of ${what}, but got ${show(items)}.`);
  }
  const page: Item[] = [];
  if (Symbol.iterator in items) {
    for (const item of items) if (page.push(item) === PAGE_SIZE) yield page.splice(0);
  } else {
    for await (const item of items) if (page.push(item) === PAGE_SIZE) yield page.splice(0);
  }
  if (page.length > 0) yield page;
}
