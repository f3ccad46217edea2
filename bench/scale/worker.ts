/** The worker whose time and memory are measured. */

import { createLoom, defineFlow, type Loom } from "loom-runtime";
import { serve } from "../support/child.ts";
import { inLanes } from "../support/measure.ts";

const long = defineFlow("long", async (ctx, steps: number) => {
  let count = 0;
  while (count < steps) count = await ctx.step("count", () => count + 1);
  return count;
});

// Its result is when its step began, by the machine's monotonic clock, which other processes share.
const parked = defineFlow("parked", async (ctx, _customer: number) => {
  await ctx.waitFor("go", { timeout: 30 * 86_400_000 });
  return ctx.step("woke", () => process.hrtime.bigint());
});

let loom: Loom;

const api = {
  async open(store: string): Promise<void> {
    loom = await createLoom({ store, flows: [long, parked] });
  },

  /** Microseconds a step, over flows of this length that run one after another. */
  async timeSteps(steps: number, flows: number): Promise<number> {
    const started = performance.now();
    for (let flow = 0; flow < flows; flow++) {
      if ((await loom.run(long, steps)) !== steps) throw new Error("The flow lost count.");
    }
    return ((performance.now() - started) * 1000) / (steps * flows);
  },

  async park(count: number): Promise<void> {
    const start = (n: number): Promise<unknown> => loom.start(parked, n, { id: `parked-${n}` });
    await inLanes(64, (n) => n < count, start);
  },

  /** The most that the whole process has held, in megabytes, with its TypeScript loader. */
  peakMemory: (): number => Math.round((process.resourceUsage().maxRSS * 1024) / 1e6),
  close: (): Promise<void> => loom.close(),
};

export type ScaleApi = typeof api;
serve(api);
