import { isDeepStrictEqual } from "node:util";
import type { Caller } from "../access.ts";
import type { ReplayVerdict } from "../api.ts";
import { decode, encode } from "../codec.ts";
import { messageOf } from "../errors.ts";
import { show } from "../limits.ts";
import { FlowRun, PATIENCE_MS } from "../replay/flow-run.ts";
import { readHistory } from "../replay/history.ts";
import { requestTurn } from "../replay/turns.ts";
import { checkNotCompacted } from "./compact.ts";
import { openExecution, type Runtime } from "./runtime.ts";

const HANGS = "its history goes on, but the flow now awaits something other than ctx, and does not return from it.";

/** How a flow that has been given its whole history differs from the completion that was recorded. */
function compareEnding({ settled, pending }: FlowRun, recorded: string): string | undefined {
  const { result } = decode<{ result?: unknown }>(recorded);
  const was = `its history ends with the result ${show(result)}, but the flow now`;
  if (!settled)
    return `${was} asks for ${[...pending.values()].map((call) => `${call.kind} "${call.id}"`).join(" and ") || "nothing, and hangs"}.`;
  if (!settled.ok) return `${was} throws "${messageOf(settled.error)}".`;
  const now = decode<{ result?: unknown }>(encode({ result: settled.value }, "The flow's result")).result;
  return isDeepStrictEqual(now, result) ? undefined : `${was} returns ${show(now)}.`;
}

/** Replays with a driver that begins no call, so nothing runs but the flow's own lines. */
export async function checkReplay(runtime: Runtime, id: string, caller: Caller | undefined): Promise<ReplayVerdict> {
  const { row, events } = await openExecution(runtime, id, "read", caller);
  checkNotCompacted(id, events, "replayed");
  const flow = runtime.flows.require(row.flow, row.version);
  const history = readHistory(events);
  await runtime.pins.loadFor(history);
  const completion = events.find((event) => event.type === "execution.completed");
  let stall: NodeJS.Timeout | undefined;
  const reason = await new Promise<string | undefined>((resolve) => {
    const conclude = (): void => resolve(completion && compareEnding(run, completion.data));
    const driver = {
      awaitingTurn: false,
      called(): void {},
      turn(): boolean {
        run.inTurn = false;
        const progress = run.replay();
        clearTimeout(stall);
        if (typeof progress === "object") resolve(progress.mismatch);
        else if (progress === "waiting") stall = setTimeout(resolve, 4 * PATIENCE_MS, HANGS);
        else if (progress === "caught-up" && (run.settled || !completion)) conclude();
        else if (progress === "caught-up") stall = setTimeout(conclude, PATIENCE_MS);
        return progress === "delivered";
      },
    };
    const run = new FlowRun(id, flow, history, driver);
    requestTurn(driver);
  });
  clearTimeout(stall);
  return reason === undefined ? { ok: true } : { ok: false, reason };
}
