import { defineFlow } from "loom-runtime";
import { decideWithPolicy } from "loom-runtime/learning";
import { pinnedPolicy, uniform } from "loom-runtime/policies";
import { askModel, MODELS, type Ticket } from "./simulation.ts";

const fallback = uniform();

/** This code never changes: promoting a policy changes what `pinnedPolicy` gives it. */
export const support = defineFlow("support", async (ctx, ticket: Ticket) => {
  const { topic, words, customer } = ticket;
  const policy = await pinnedPolicy(ctx, "route", { fallback });
  const model = await decideWithPolicy(ctx, "route", policy, { topic, words, customer }, MODELS);
  const answer = await ctx.step("answer", () => askModel(model, ticket));
  return { model, answer };
});
