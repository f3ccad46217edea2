import { pagesOf, type Step, type Trajectory, type TrajectorySource } from "../learning/index.ts";
import type { Context } from "../runtime/events.ts";
import { checkNumber } from "../runtime/limits.ts";

export interface DemonstrationOptions {
  /** The least reward at which a choice is worth imitating. Default 1, which is a success. */
  readonly minReward?: number;
}

/**
 * Turns a log of well-rewarded choices into a log to train an imitator on.
 *
 * A model that mostly chooses well leaves no evidence against the actions that it passed over, so a
 * trainer would find every action good everywhere. Here each good choice becomes one step for each
 * action on offer, scoring 1 for the one taken and 0 for the rest. The steps have no propensities,
 * so they can train a policy and never vouch for one.
 */
export function demonstrations(
  log: TrajectorySource,
  options: DemonstrationOptions = {},
): { pages(): AsyncIterable<Trajectory[]> } {
  const good = worthImitating(options);
  return {
    async *pages(): AsyncGenerator<Trajectory[]> {
      for await (const page of pagesOf(log)) {
        yield page.map((trajectory) => ({ ...trajectory, steps: trajectory.steps.filter(good).flatMap(lessons) }));
      }
    },
  };
}

function lessons({ decisionId, name, at, context, actions, action: taken }: Step): Step[] {
  return actions.map((action) => ({
    decisionId,
    name,
    at,
    context,
    actions,
    action,
    reward: Number(action === taken),
  }));
}

/**
 * A confidence for `fastTyped`: of the good choices made with exactly these features, the share that
 * took this action. One imagined dissent is counted too, so 0.9 takes nine that agree, and features
 * that were never seen give 0. It suits a few categories, and not numbers that never repeat.
 */
export async function demonstratedConfidence(
  log: TrajectorySource,
  options: DemonstrationOptions = {},
): Promise<(features: Context, action: string) => number> {
  const good = worthImitating(options);
  const situations = new Map<string, { total: number; taken: Map<string, number> }>();
  for await (const page of pagesOf(log)) {
    for (const { context = {}, action } of page.flatMap(({ steps }) => steps.filter(good))) {
      const key = JSON.stringify(context);
      const seen = situations.get(key) ?? { total: 0, taken: new Map<string, number>() };
      situations.set(key, seen);
      seen.total++;
      seen.taken.set(action, (seen.taken.get(action) ?? 0) + 1);
    }
  }
  return (features: Context, action: string): number => {
    const seen = situations.get(JSON.stringify(features));
    return seen ? (seen.taken.get(action) ?? 0) / (seen.total + 1) : 0;
  };
}

function worthImitating({ minReward = 1 }: DemonstrationOptions): (step: Step) => boolean {
  checkNumber("minReward", minReward, -Number.MAX_VALUE);
  return ({ reward }: Step): boolean => reward !== undefined && reward >= minReward;
}
