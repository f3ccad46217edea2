import { defineFlow } from "../../index.ts";

// Stands for the pool that an application's module opens, which `loom replay` must not wait for.
if (process.argv.includes("replay")) setInterval(() => {}, 1000);

const effect = <Value>(value: Value) => {
  return () => {
    if (process.argv.includes("replay")) console.log("An effect ran.");
    return value;
  };
};

export const order = defineFlow("order", async (ctx, input: unknown) => {
  if (process.env.ORDER_STEP) console.log("A line of the flow's own.");
  const policy = { id: "coin", version: "3", propensity: 0.5 };
  await ctx.decide("carrier", effect("post"), { alternatives: ["post", "courier"], policy });
  await ctx.step(process.env.ORDER_STEP ?? "charge", effect(input));
  const { payload } = await ctx.waitFor("shipped");
  await ctx.step("notify", effect("sent"));
  return payload;
});

export const batch = defineFlow("batch", (ctx) => ctx.child(order, 1));

export default [order, batch];
