/** Simulated contextual traffic with a known truth, taken around the whole loop: log, train, promote, serve. */

import { createLoom, defineFlow, type Loom } from "loom-runtime";
import { decideWithPolicy, type Interval, seededRandom, type Trajectory, trajectories } from "loom-runtime/learning";
import { type Algorithm, pinnedPolicy, promotePolicy, trainPolicy, uniform } from "loom-runtime/policies";

export const ACTIONS: readonly string[] = Object.freeze(["a", "b", "c", "d"]);
const SEGMENTS = ["north", "south", "east", "west", "centre"];

type Visitor = {
  readonly session: string;
  readonly segment: string;
  readonly device: { readonly mobile: boolean };
  readonly spend: number;
  readonly idle: number;
};

function visitor(random: () => number): Visitor {
  return {
    session: `s${Math.floor(random() * 1e12)}`,
    segment: SEGMENTS[Math.floor(random() * SEGMENTS.length)] as string,
    device: { mobile: random() < 0.4 },
    spend: Math.round(random() * 5000),
    idle: random(),
  };
}

export type Truth = (visitor: Visitor, action: string) => number;

/** A different logistic world for each seed, which a linear model can only approach. `session` and `idle` mean nothing. */
export function world(seed: number): Truth {
  const random = seededRandom(-seed);
  const effect = (): number => 2 * random() - 1;
  const effects = new Map(
    ACTIONS.map((action) => [action, { segments: SEGMENTS.map(effect), mobile: effect(), spend: 2 * effect() }]),
  );
  return ({ segment, device, spend }, action) => {
    const { segments = [], mobile = 0, spend: slope = 0 } = effects.get(action) ?? {};
    const odds =
      (segments[SEGMENTS.indexOf(segment)] as number) + (device.mobile ? mobile : 0) + slope * (spend / 5000 - 0.5);
    return 1 / (1 + Math.exp(-odds));
  };
}

export function uniformLog(truth: Truth, rows: number, random: () => number): Trajectory[] {
  const policy = uniform();
  return Array.from({ length: rows }, (_, at) => {
    const context = visitor(random);
    const choice = policy.select(context, ACTIONS, { random });
    const reward = Number(random() < truth(context, choice.action));
    return {
      executionId: `row ${at}`,
      steps: [{ decisionId: "offer", at, context, actions: ACTIONS, ...choice, reward }],
    };
  });
}

const fallback = uniform();
const offer = defineFlow("offer", async (ctx, { context, seed }: { context: Visitor; seed: number }) => {
  const policy = await pinnedPolicy(ctx, "offer", { fallback });
  return decideWithPolicy(ctx, "offer", policy, context, ACTIONS, { random: seededRandom(seed) });
});

interface Served {
  /** The mean of the rewards that were drawn. */
  readonly reward: number;
  /** The true means, on the same visitors, of the choices made, of uniform ones and of the best. */
  readonly chosen: number;
  readonly uniform: number;
  readonly best: number;
}

async function serve(loom: Loom, truth: Truth, name: string, count: number, random: () => number): Promise<Served> {
  const total = { reward: 0, chosen: 0, uniform: 0, best: 0 };
  const visit = async (n: number): Promise<void> => {
    const [context, seed, luck] = [visitor(random), Math.floor(random() * 2 ** 32), random()];
    const id = `${name}-${n}`;
    const chosen = truth(context, await loom.run(offer, { context, seed }, { id }));
    await loom.recordOutcome(id, { decisionId: "offer", key: "taken", success: luck < chosen });
    const all = ACTIONS.map((action) => truth(context, action));
    total.reward += Number(luck < chosen) / count;
    total.chosen += chosen / count;
    total.uniform += all.reduce((sum, value) => sum + value) / all.length / count;
    total.best += Math.max(...all) / count;
  };
  for (let done = 0; done < count; done += 500) {
    await Promise.all(Array.from({ length: Math.min(500, count - done) }, (_, n) => visit(done + n)));
  }
  return total;
}

export interface LoopResult {
  readonly promoted: boolean;
  readonly interval: Interval | undefined;
  /** The mean reward after the promotion, less that before it. */
  readonly liveLift: number;
  /** The share of the true gap between uniform and optimal that live traffic gained, exploration included. */
  readonly recovered: number;
}

/** Runs `visits` real executions before the promotion, and as many after it. */
export async function runLoop(seed: number, algorithm: Algorithm, visits: number): Promise<LoopResult> {
  const loom = await createLoom({ store: ":memory:", flows: [offer] });
  try {
    const [truth, random] = [world(seed), seededRandom(seed)];
    const before = await serve(loom, truth, "before", visits, random);
    const log = trajectories(loom.events());
    const { policy } = await trainPolicy(log, { id: "learned", algorithm });
    const { report, pin } = await promotePolicy(loom, "offer", policy, { log });
    const after = await serve(loom, truth, "after", visits, random);
    return {
      promoted: pin !== undefined,
      interval: report.liftInterval,
      liveLift: after.reward - before.reward,
      recovered: (after.chosen - after.uniform) / (after.best - after.uniform),
    };
  } finally {
    await loom.close();
  }
}

/** In how many histories train-then-promote pins a policy, when rewards are coin flips. Every other log has no times. */
export async function promotionsOnNoise(algorithm: Algorithm, histories: number, rows: number): Promise<number> {
  const loom = await createLoom({ store: ":memory:" });
  try {
    for (let history = 0; history < histories; history++) {
      const timed = uniformLog(() => 0.5, rows, seededRandom(history));
      const log = history % 2 === 0 ? timed : withoutTimes(timed);
      const { policy } = await trainPolicy(log, { id: "learned", algorithm });
      const { report } = await promotePolicy(loom, `history ${history}`, policy, { log });
      if (report.evaluated < 1000) throw new Error("So short a log is refused whatever it shows. Give more rows.");
    }
    return (await loom.pins()).length;
  } finally {
    await loom.close();
  }
}

export function withoutTimes(log: readonly Trajectory[]): Trajectory[] {
  return log.map((row) => ({ ...row, steps: row.steps.map((step) => ({ ...step, at: undefined })) }));
}
