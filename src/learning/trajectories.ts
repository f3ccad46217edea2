import { Credit, type CreditOptions } from "./credit.ts";
import { type Events, eventPages } from "./event-pages.ts";
import { ExecutionTrees } from "./execution-trees.ts";
import type { Trajectory, TrajectoryPages } from "./trajectory.ts";

/** It can be read as often as its events can. */
export interface TrajectoryStream<A = string> extends TrajectoryPages<A>, AsyncIterable<Trajectory<A>> {
  pages(): AsyncIterable<Trajectory<A>[]>;
  readonly warnings: readonly string[];
}

/** More children than this being waited for suggests that they will never show. */
const BACKLOG = 5000;

/**
 * Joins each decision to its reward: its own outcome, or else its execution tree's terminal reward, or
 * else none. Forks are left out.
 *
 * @example
 * for await (const { steps } of trajectories(loom.events(), { decision: "route", outcome: "csat" })) train(steps);
 */
export function trajectories<A = string>(events: Events, options: CreditOptions = {}): TrajectoryStream<A> {
  // Made once here, so that a bad option is refused at the call that gave it.
  new Credit(options);
  const warnings: string[] = [];
  return {
    warnings,
    async *pages(): AsyncGenerator<Trajectory<A>[]> {
      const credit = new Credit<A>(options);
      const { decisions, outcomes } = credit;
      // An ambiguous log is still read to its end, so that the error can list every name.
      for await (const page of creditedPages(events, credit))
        yield decisions.ambiguous || outcomes.ambiguous ? [] : page;
      decisions.refuseIfAmbiguous();
      outcomes.refuseIfAmbiguous();
      warnings.splice(0, Infinity, ...credit.unmatched());
    },
    async *[Symbol.asyncIterator](): AsyncGenerator<Trajectory<A>> {
      for await (const page of this.pages()) yield* page;
    },
  };
}

/** A page may be empty, which lets a reader stop or show progress on a long stretch of other events. */
export async function* creditedPages<A>(events: Events, credit: Credit<A>): AsyncGenerator<Trajectory<A>[]> {
  const page: Trajectory<A>[] = [];
  const trees = new ExecutionTrees((root) => credit.assign(root, page));
  for await (const batch of eventPages(events, credit.needsEndings, () => trees.awaited > BACKLOG)) {
    for (const event of batch) trees.add(event);
    yield page.splice(0);
  }
  trees.finish();
  yield page;
}
