import type { ExecutionRow } from "../log/execution-index.ts";
import type { EventStore, NewEvent } from "../log/store.ts";
import { decode } from "./codec.ts";
import type { Principal } from "./events.ts";
import {
  cancelMessage,
  type Ending,
  FINISHED,
  openChildren,
  reportToParent,
  type Started,
  stateAfter,
} from "./lifecycle.ts";
import { streamOf } from "./streams.ts";

/**
 * Cancels or halts an execution without running its flow. Moving the tip shuts out whoever owns it.
 * False if it had already finished, or `may` says no.
 */
export async function endExecution(
  store: EventStore,
  id: string,
  ending: Ending,
  may: (row: ExecutionRow) => boolean = () => true,
): Promise<boolean> {
  const stream = streamOf(id);
  for (;;) {
    const { execution: row, events } = await store.read(stream, {
      types: ["execution.started", "child.started", "child.completed"],
    });
    if (!row || FINISHED.includes(row.status) || !may(row)) return false;
    const send = reportToParent(id, decode<Started>((events[0] as NewEvent).data), ending, row.tip);
    if (ending.type === "execution.cancelled") {
      const { by } = decode<{ by?: Principal }>(ending.data);
      for (const child of openChildren(events)) send.push(cancelMessage(child, by, ending.at));
    }
    const execution = { epoch: row.epoch, state: stateAfter(ending), effects: { send } };
    if ((await store.append({ stream, expectedTip: row.tip, events: [ending], execution })) === "appended") return true;
  }
}
