import type { Caller } from "../access.ts";
import type { LateOutcome } from "../api.ts";
import { ExecutionNotTerminalError, LimitExceededError } from "../errors.ts";
import { FINISHED } from "../lifecycle.ts";
import { LIMITS } from "../limits.ts";
import { Scores } from "../outcome.ts";
import { newEvent, toEntry } from "../streams.ts";
import { openExecution, type Runtime } from "./runtime.ts";

const NEEDED = ["decision.recorded", "outcome.recorded"] as const;

export async function recordOutcome(
  runtime: Runtime,
  id: string,
  outcome: LateOutcome,
  caller: Caller | undefined,
): Promise<{ appended: boolean }> {
  const { store } = runtime;
  for (;;) {
    const { row, events, principal } = await openExecution(runtime, id, "annotate", caller, { types: NEEDED });
    if (!FINISHED.includes(row.status)) throw new ExecutionNotTerminalError(id, row.status);
    const scores = new Scores();
    for (const entry of events.map(toEntry<(typeof NEEDED)[number]>)) {
      if (entry.type === "decision.recorded") scores.decided(entry.id);
      else scores.scored(entry);
    }
    const recorded = scores.admit(outcome, principal ?? "host", outcome.supersede === true);
    if (!recorded) return { appended: false };
    if (row.tip >= LIMITS.eventsPerExecution) {
      throw new LimitExceededError(
        `Execution "${id}" has ${LIMITS.eventsPerExecution} events, and takes no more outcomes.`,
      );
    }
    const added = [newEvent("outcome.recorded", store.now(), recorded)];
    const result = await store.append({
      stream: row.stream,
      expectedTip: row.tip,
      events: added,
      execution: { epoch: row.epoch },
    });
    if (result === "appended") return { appended: true };
  }
}
