import { randomInt, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { defineFlow, type FlowContext, type StepAttempt, type StepOptions } from "../../src/index.ts";
import { witness } from "./witness.ts";

export interface Traits {
  readonly witness: string;
  /** The signal that this worker sends itself in the first step of `pair`. */
  readonly suffers?: "SIGKILL" | "SIGSTOP";
  /** The first step of `pair` lasts until this file exists. */
  readonly waitsFor?: string;
}

export function flowsOf(traits: Traits) {
  /** A step that tells the witness before it does anything else. */
  function step(
    ctx: FlowContext,
    name: string,
    saw: Record<string, unknown>,
    work: (attempt: StepAttempt) => unknown = () => sleep(randomInt(8)),
    options?: StepOptions,
  ) {
    const body = async (run: StepAttempt) => {
      const { attempt, idempotencyKey } = run;
      const value = randomUUID();
      const execution = ctx.executionId;
      witness(traits.witness, { pid: process.pid, execution, step: name, attempt, idempotencyKey, value, saw });
      await work(run);
      return value;
    };
    return ctx.step(name, body, options);
  }

  const chore = defineFlow("chore", (ctx) => step(ctx, "chore", {}));

  // A choice made twice would almost surely differ, and no step has a retry to spend on a worker's death.
  const errand = defineFlow("errand", async (ctx, kind: string) => {
    const route = await ctx.decide("route", () => randomInt(2 ** 40));
    const first = await step(ctx, "first", { route });
    const [left, right] = await Promise.all([step(ctx, "left", { route, first }), step(ctx, "right", { first })]);
    if (kind === "sleeps") await ctx.sleep("rest", 300);
    if (kind === "waits") await ctx.waitFor("go");
    const delegated = kind === "delegates" ? { chore: await ctx.child(chore, undefined) } : {};
    return step(ctx, "last", { route, left, right, ...delegated });
  });

  const pair = defineFlow("pair", async (ctx, failures: number) => {
    const work = async ({ attempt }: StepAttempt) => {
      if (traits.suffers) process.kill(process.pid, traits.suffers);
      while (traits.waitsFor && !existsSync(traits.waitsFor)) await sleep(10);
      if (attempt <= failures) throw new Error("Not yet.");
    };
    const first = await step(ctx, "first", {}, work, { retry: { attempts: failures + 1, backoffMs: 1 } });
    return step(ctx, "last", { first });
  });

  return { chore, errand, pair };
}
