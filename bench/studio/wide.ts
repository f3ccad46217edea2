import { createLoom, defineFlow } from "loom-runtime";
import { decideWithPolicy } from "loom-runtime/learning";
import { uniform } from "loom-runtime/policies";
import { inLanes } from "../support/measure.ts";

const ACTIONS = Array.from({ length: 100 }, (_, n) => `action-${n}`);
const policy = uniform();

const wide = defineFlow("wide", async (ctx) => {
  const field = (n: number): number | string => (n % 2 ? ctx.random() : `kind-${Math.floor(ctx.random() * 4)}`);
  const context = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`field${n}`, field(n)]));
  await decideWithPolicy(ctx, "wide", policy, context, ACTIONS);
  await ctx.outcome({ decisionId: "wide", key: "liked", score: ctx.random() });
});

/** Adds simulated decisions of 200 fields and 100 actions, on which fitting a policy takes seconds. */
export async function addWideDecisions(store: string, count: number): Promise<void> {
  const loom = await createLoom({ store, flows: [wide] });
  await inLanes(
    64,
    (n) => n < count,
    () => loom.run(wide, undefined),
  );
  await loom.close();
}
