import { createEvaluator, type Policy, promotionGate, seededRandom, type Trajectory } from "loom-runtime/learning";
import type { Scenario, World } from "./gate-scenarios.ts";

export const LOOKS = { first: 1000, every: 100, last: 20_000 };

/** For each seeded history, the number of rows at which the default gate first promoted, or `Infinity`. */
export function rowsToPromote(scenario: Scenario, histories: number, seed: number): number[] {
  return Array.from({ length: histories }, (_, history) =>
    runHistory(scenario, seededRandom(seed * 2 ** 32 + history)),
  );
}

export function promotedShare(rows: readonly number[]): number {
  return rows.filter(Number.isFinite).length / rows.length;
}

export function median(rows: readonly number[]): number {
  return rows.toSorted((a, b) => (a === b ? 0 : a - b))[rows.length >> 1] as number;
}

function runHistory(scenario: Scenario, random: () => number): number {
  const worldAt = scenario.start(random);
  const actions = worldAt(0).mu.map((_, action) => action);
  const candidates = (scenario.candidates ?? [1]).map(always);
  const evaluator = createEvaluator(candidates, { baseline: scenario.baseline && mixture(scenario.baseline) });
  for (let t = 1; t <= LOOKS.last; t++) {
    evaluator.add(logRow(worldAt(t), actions, scenario.onlyPropensity === true, random));
    const looking = t >= LOOKS.first && t % LOOKS.every === 0;
    if (looking && evaluator.reports().some((report) => promotionGate(report).ok)) return t;
  }
  return Infinity;
}

function logRow(world: World, actions: number[], onlyPropensity: boolean, random: () => number): Trajectory<number> {
  const action = world.sticky?.action ?? draw(world.drawn ?? world.mu, random());
  const success = random() < (world.q[action] as number);
  const lost = !success && world.lostFailures !== undefined && random() < (world.lostFailures[action] as number);
  const step = {
    decisionId: "choice",
    context: {},
    actions,
    action,
    propensity: world.mu[action],
    probabilities: onlyPropensity ? undefined : world.mu,
    reward: lost ? undefined : Number(success),
  };
  return { executionId: "row", unit: world.sticky?.unit, steps: [step] };
}

function draw(probabilities: readonly number[], point: number): number {
  let action = 0;
  for (let rest = point; action < probabilities.length - 1; action++) {
    rest -= probabilities[action] as number;
    if (rest < 0) break;
  }
  return action;
}

function always(action: number): Policy<number> {
  return { id: `always:${action}`, version: "1", select: () => ({ action, propensity: 1 }) };
}

function mixture(probabilities: readonly number[]): Policy<number> {
  return {
    id: "baseline",
    version: "1",
    select: (_context, _actions, source) => ({ action: draw(probabilities, source?.random() ?? 0), probabilities }),
  };
}
