// The flows of the unfinished executions that the commands are timed on, and the module that `loom replay` is given.
import { defineFlow } from "loom-runtime";
import { defineGovernor, governedRun, rule } from "loom-runtime/run";

/** Takes `steps` steps whose values have `length` characters, a hundred at a time, and waits. */
export const parked = defineFlow("parked", async (ctx, { steps, length }) => {
  const fetch = (n) => ctx.step("fetch", () => ({ n, text: "".padEnd(length, "lorem ipsum ") }));
  for (let done = 0; done < steps; done += 100) {
    await Promise.all(Array.from({ length: Math.min(100, steps - done) }, (_, n) => fetch(done + n)));
  }
  await ctx.waitFor("go");
});

const refund = { name: "refund", description: "Pay money back.", status: "ApprovalRequired" };
const governor = defineGovernor({
  frontier: () => ({ id: "order", revision: 1, complete: false, actions: [refund] }),
  mayApprove: () => true,
  execute: () => "paid",
});

export const desk = defineFlow("desk", (ctx) => governedRun(ctx, { governor, selector: rule(() => "refund") }));
