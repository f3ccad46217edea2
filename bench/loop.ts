/**
 * What train-then-promote gains on simulated traffic with a known truth, and how often it promotes on noise.
 * Usage: tsx bench/loop.ts [--worlds 5] [--visits 40000] [--histories 200]. Exits 1 if a target is missed.
 */

import { parseArgs } from "node:util";
import { promotionsOnNoise, runLoop } from "./loop-simulation.ts";

const { values } = parseArgs({
  options: {
    worlds: { type: "string", default: "5" },
    visits: { type: "string", default: "40000" },
    histories: { type: "string", default: "200" },
  },
});
const [worlds, visits, histories] = [Number(values.worlds), Number(values.visits), Number(values.histories)];
const NOISE_ROWS = 6000;

function judge(met: boolean): string {
  if (!met) process.exitCode = 1;
  return met ? "met" : "MISSED";
}

const gains: object[] = [];
const noise: object[] = [];
for (const algorithm of ["linucb", "thompson"] as const) {
  for (let world = 1; world <= worlds; world++) {
    const { promoted, interval, liveLift, recovered } = await runLoop(world, algorithm, visits);
    const inside = interval !== undefined && interval.lower <= liveLift && liveLift <= interval.upper;
    gains.push({
      algorithm,
      world,
      promoted,
      "gap recovered": `${(recovered * 100).toFixed(1)}%`,
      "live lift": liveLift.toFixed(3),
      "gate's interval": interval && `${interval.lower.toFixed(3)} to ${interval.upper.toFixed(3)}`,
      target: judge(promoted && recovered >= 0.9 && inside),
    });
  }
  const promoted = await promotionsOnNoise(algorithm, histories, NOISE_ROWS);
  noise.push({ algorithm, histories, promoted, target: judge(promoted <= 0.05 * histories) });
}

console.log(`${visits} simulated visits before the promotion and as many after. The 5% floor caps recovery at 95%.`);
console.log("Target: at least 90% of the gap from uniform to optimal, and the live lift inside the interval.");
console.table(gains);
console.log(`Pure noise, ${NOISE_ROWS} rows a history. Target: promoted in at most 5%.`);
console.table(noise);
