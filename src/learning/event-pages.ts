import { InvalidInputError } from "../runtime/errors.ts";
import type { EventSource, EventType, LoomEvent } from "../runtime/events.ts";
import { show } from "../runtime/limits.ts";
import { groupBy } from "./group-by.ts";
import { inPages, isPaged } from "./pages.ts";

/** `loom.events()`, an array of events in log order, or a stream that keeps each execution's together. */
export type Events = Iterable<LoomEvent> | AsyncIterable<LoomEvent>;

const CREDIT_TYPES: readonly EventType[] = [
  "decision.recorded",
  "outcome.recorded",
  "child.started",
  "execution.forked",
];
const ENDING_TYPES: readonly EventType[] = [
  "execution.completed",
  "execution.failed",
  "execution.cancelled",
  "execution.retried",
];

/** Reads the events that credit depends on. `isBacklogged` says that too many children are being waited for. */
export function eventPages(
  events: Events,
  withEndings: boolean,
  isBacklogged: () => boolean,
): AsyncIterable<LoomEvent[]> {
  if (Array.isArray(events)) return inPages(byExecution(events), "events");
  if (!isPaged<object>(events)) return checkedForOrder(inPages(events, "events"));
  return storedPages(events as EventSource, [...CREDIT_TYPES, ...(withEndings ? ENDING_TYPES : [])], isBacklogged);
}

/**
 * A child that decides nothing has none of `types`, so its tree would be held until the log ends. Every
 * execution has a start event, but those carry inputs and are dear, so they are read only once trees pile up.
 */
async function* storedPages(
  source: EventSource,
  types: EventType[],
  isBacklogged: () => boolean,
): AsyncGenerator<LoomEvent[]> {
  let last: LoomEvent | undefined;
  for await (const page of source.pages(types)) {
    yield page;
    if (isBacklogged()) last = page.at(-1);
    if (last) break;
  }
  if (!last) return;
  const { executionId } = last;
  let caughtUp = false;
  for await (const page of source.pages([...types, "execution.started"])) {
    const from: number = caughtUp ? 0 : page.findLastIndex((event) => event.executionId === executionId) + 1;
    caughtUp ||= from > 0;
    yield caughtUp ? page.slice(from) : [];
  }
}

function byExecution(events: readonly LoomEvent[]): LoomEvent[] {
  return [...groupBy(events, (event) => event?.executionId).values()].flat();
}

/** How many executions back a stream is checked for one that returns. */
const ORDER_WINDOW = 10_000;

/** An outcome that came apart from its decision would be lost in silence. */
async function* checkedForOrder(pages: AsyncIterable<LoomEvent[]>): AsyncGenerator<LoomEvent[]> {
  let current: string | undefined;
  let recent = new Set<string>();
  let older = new Set<string>();
  for await (const page of pages) {
    for (const event of page) {
      if (event?.executionId === current) continue;
      current = event?.executionId;
      if (recent.has(current) || older.has(current)) {
        throw new InvalidInputError(
          `The events of execution ${show(current)} are not together in this stream. Pass loom.events(), or an array.`,
        );
      }
      if (recent.add(current).size === ORDER_WINDOW) [older, recent] = [recent, new Set()];
    }
    yield page;
  }
}
