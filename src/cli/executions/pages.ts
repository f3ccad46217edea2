/** A store may hold more than fits in memory or in one string, so the commands read it a page at a time. */

import type { ExecutionSummary, ListFilter, Loom, LoomEvent } from "../../index.ts";

const LIST_PAGE = 2000;
export const EVENT_PAGE = 200;

/** No page is empty. Without a `limit` it goes on to the oldest execution. */
export async function* executionPages(loom: Loom, filter: ListFilter): AsyncGenerator<ExecutionSummary[]> {
  let { after, limit: left = Number.POSITIVE_INFINITY } = filter;
  do {
    const page = await loom.list({ ...filter, after, limit: Math.min(left, LIST_PAGE) });
    if (page.length > 0) yield page;
    left -= page.length;
    after = page[LIST_PAGE - 1]?.id;
  } while (after !== undefined && left > 0);
}

export async function* eventPages(loom: Loom, executionId: string): AsyncGenerator<LoomEvent[]> {
  for (let after: number | undefined = 0; after !== undefined; ) {
    const window: AsyncIterable<LoomEvent[]> = loom.events({ executionId, after, limit: EVENT_PAGE }).pages();
    after = undefined;
    for await (const events of window) {
      if (events.length > 0) yield events;
      after = events[EVENT_PAGE - 1]?.seq;
    }
  }
}
