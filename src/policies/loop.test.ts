import { describe, expect, test } from "vitest";
import { promotionsOnNoise, runLoop } from "../../bench/loop-simulation.ts";

describe.each(["linucb", "thompson"])("train-then-promote with %s", (algorithm) => {
  test("recovers 90% of the gap, with a live lift inside the gate's interval", async () => {
    const { promoted, recovered, liveLift, interval } = await runLoop(1, algorithm, 8000);
    expect(promoted).toBe(true);
    expect(recovered).toBeGreaterThan(0.9);
    expect(liveLift).toBeGreaterThan(interval.lower);
    expect(liveLift).toBeLessThan(interval.upper);
  });

  test("promotes on noise in at most 5% of histories", async () => {
    expect(await promotionsOnNoise(algorithm, 40, 2200)).toBeLessThanOrEqual(2);
  });
});
