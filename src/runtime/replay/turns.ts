/**
 * Flow code runs in turns. A turn hands a flow one result and lasts until no promise callback is left
 * to run. What the flow does next then depends on the order of results alone, which the log keeps.
 */

import { AsyncResource } from "node:async_hooks";

export interface TurnTaker {
  /** Ends the last turn, and may begin another. True if it did, and so must be called again. */
  turn(): boolean;
  /** For this module's use. */
  awaitingTurn: boolean;
}

/**
 * A resource inherits the async context in which this module loads, which in Next.js is the first visitor's request,
 * cookies included. Node has no call that leaves every context, so this drops the fields that hold it.
 */
function withoutContext(resource: AsyncResource): AsyncResource {
  for (const key of Object.getOwnPropertySymbols(resource)) {
    if (key.description === "kResourceStore" || key.description === "context_frame")
      Reflect.set(resource, key, undefined);
  }
  return resource;
}

const resolved = Promise.resolve();
/** Executions share ticks, so without this they would all run in the async context of whichever asked first. */
const nobodys = withoutContext(new AsyncResource("LoomTurns"));
let waiting: TurnTaker[] = [];

/** A tick that a promise callback asks for runs once all such callbacks have. */
function afterPromiseCallbacks(): void {
  nobodys.runInAsyncScope(process.nextTick, process, takeTurns);
}

function takeTurns(): void {
  const takers = waiting;
  waiting = [];
  for (const taker of takers) {
    taker.awaitingTurn = false;
    if (taker.turn()) requestTurn(taker);
  }
}

export function requestTurn(taker: TurnTaker): void {
  if (taker.awaitingTurn) return;
  taker.awaitingTurn = true;
  if (waiting.push(taker) === 1) void resolved.then(afterPromiseCallbacks);
}
