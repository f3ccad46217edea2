import { seededRandom } from "../learning/index.ts";

/** A log by a uniform policy, with no times. `chance` gives the probability that the reward is 1. */
export function simulatedLog({ rows = 4000, seed = 1, actions = ["a", "b"], context, chance }) {
  const random = seededRandom(seed);
  return Array.from({ length: rows }, (_, n) => {
    const seen = context(random, n);
    const action = actions[Math.floor(random() * actions.length)];
    const reward = Number(random() < chance(seen, action));
    const step = { decisionId: "route", context: seen, actions, action, propensity: 1 / actions.length, reward };
    return { executionId: `row ${n}`, steps: [step] };
  });
}

export function changed(log, change) {
  return log.map((row, n) => ({ ...row, steps: [{ ...row.steps[0], ...change(row.steps[0], n) }] }));
}

/** "a" suits a low `x`, and "b" a high one. */
export const SLOPED = {
  context: (random) => ({ x: random() }),
  chance: ({ x }, action) => (action === "a" ? 0.9 - 0.8 * x : 0.1 + 0.8 * x),
};

export function drawnShares(policy, context, actions) {
  const random = seededRandom(7);
  const counts = actions.map(() => 0);
  for (let n = 0; n < 20_000; n++)
    counts[actions.indexOf(policy.select(context, actions, { unit: `u${n}`, random }).action)]++;
  return counts.map((count) => count / 20_000);
}
