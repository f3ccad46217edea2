import { defineFlow } from "loom-runtime";

export const child = defineFlow("child", (_, n: number) => n + 1);

/** Uses each kind of call, then waits. Its steps' bodies only ever ran when the stored file was made. */
export const everything = defineFlow("everything", async (ctx, effect: string) => {
  const policy = { id: "coin", version: "1", probabilities: [0.5, 0.5] };
  const before = {
    pinned: await ctx.pinned("route"),
    choice: await ctx.decide("route", () => "a", { alternatives: ["a", "b"], context: { effect }, policy }),
    value: await ctx.step("rich", () => new Map([[1n, [new Date(5), Buffer.from("hi"), "\0\ud83d"]]])),
    code: await ctx
      .step("broken", () => Promise.reject(Object.assign(new Error("no"), { code: "E_NO", stack: "" })))
      .catch((error) => error.code),
    slept: await ctx.sleep("nap", 1),
    child: await ctx.child(child, 1),
    chance: [ctx.random(), ctx.uuid(), ctx.now()],
  };
  ctx.outcome({ decisionId: "route", key: "csat", score: 0.5 });
  const { payload } = await ctx.waitFor("go");
  return { ...before, payload, key: await ctx.step("last", ({ idempotencyKey }) => idempotencyKey) };
});
