/** Finds the assignments that are old enough to settle, without going back over those that earlier calls finished. */

import { readLast } from "../../log/last-event.ts";
import type { EventStore } from "../../log/store.ts";
import type { ExecutionSummary, Loom } from "../../runtime/api.ts";
import { checkNumber } from "../../runtime/limits.ts";
import type { DecisionRef } from "../decision-links.ts";
import { fromRecord, toRecord } from "../records.ts";
import type { Settlement } from "../settlement.ts";
import { flowName } from "./definition.ts";
import { retryTimes } from "./retries.ts";

/** Executions are listed in the order of their commits, which can stray this far from the order of their times. */
const DISORDER_MS = 5 * 60_000;
const PAGE = 1000;

export async function settleDue(
  loom: Loom,
  name: string,
  olderThan: number,
  settle: (decisions: AsyncIterable<DecisionRef>) => Promise<Settlement>,
): Promise<Settlement> {
  checkNumber("olderThan", olderThan);
  const { store } = loom;
  const stream = `experiment-settled/${name}`;
  const { tip, until } = await readProgress(store, stream);
  const cutoff = store.now() - olderThan;

  async function* due(): AsyncGenerator<DecisionRef> {
    for await (const { id, status, startedAt } of assignmentsSince(loom, name, until - DISORDER_MS)) {
      // One that failed was served no variant.
      if (startedAt <= cutoff && status !== "failed" && status !== "cancelled")
        yield { executionId: id, decisionId: name };
    }
  }
  const settlement = await settle(due());
  if (cutoff > until && settlement.deferred.length + settlement.refused.length === 0) {
    // A conflict means that another settler has just recorded its own progress, which is as good.
    await store.append({ stream, expectedTip: tip, events: [toRecord("settled", store.now(), { until: cutoff })] });
  }
  return settlement;
}

async function readProgress(store: EventStore, stream: string): Promise<{ tip: number; until: number }> {
  const { tip, last } = await readLast(store, stream);
  return { tip, until: last ? fromRecord<{ until: number }>(last).until : -Infinity };
}

/** Gives a retried one the time of its retry as its `startedAt`. */
async function* assignmentsSince(loom: Loom, name: string, since: number): AsyncGenerator<ExecutionSummary> {
  const retried = await retryTimes(loom.store, name);
  for (const [id, startedAt] of retried) {
    if (startedAt >= since) yield { ...(await loom.status(id, { system: true })), startedAt };
  }
  for (let after: string | undefined; ; ) {
    const page = await loom.list({ flow: flowName(name), after, limit: PAGE, system: true });
    const recent = page.filter(({ startedAt }) => startedAt >= since);
    yield* recent.filter(({ id }) => !retried.has(id));
    if (page.length < PAGE || recent.length === 0) return;
    after = page.at(-1)?.id;
  }
}
