import { setTimeout as sleep } from "node:timers/promises";
import { createLoom } from "loom-runtime";
import { pendingApprovals } from "loom-runtime/run";
import { inLanes } from "../support/measure.ts";
import { desk, parked } from "./flows.mjs";

export interface Unfinished {
  /** How many short executions wait for a signal. Their ids are `parked-0` and so on. */
  readonly waiting: number;
  /** The steps of the execution `long`, and the characters in each one's value. */
  readonly steps: number;
  readonly length: number;
}

/** Adds simulated unfinished executions through the real runtime, and gives the selection that `desk` wants approved. */
export async function addUnfinished(store: string, { waiting, steps, length }: Unfinished): Promise<string> {
  const loom = await createLoom({ store, flows: [parked, desk] });
  await loom.start(desk, undefined, { id: "desk" });
  await loom.start(parked, { steps, length }, { id: "long" });
  const park = (n: number): Promise<unknown> => loom.start(parked, { steps: 3, length: 50 }, { id: `parked-${n}` });
  await inLanes(256, (n) => n < waiting, park);
  while ((await loom.list({ status: ["queued", "running"], limit: 1 })).length > 0) await sleep(50);
  const [approval] = await pendingApprovals(loom, { executionId: "desk" });
  await loom.close();
  return approval?.selectionId as string;
}
