import { InvalidInputError } from "../runtime/errors.ts";
import { show } from "../runtime/limits.ts";
import { choiceProblem, propensityProblem } from "../runtime/propensity.ts";
import { ActionTable } from "./action-table.ts";
import { Distribution } from "./distribution.ts";
import type { Step, Trajectory } from "./trajectory.ts";

export type Flaw = "noAlternatives" | "singleAction" | "noPropensity";

export function checkTrajectory(trajectory: Trajectory<unknown>): void {
  if (Array.isArray(trajectory?.steps)) return;
  throw new InvalidInputError(
    `A trajectory is { executionId, steps }, but got ${show(trajectory)}. Pass events through trajectories() first.`,
  );
}

/** The step being read: validated once, and shared by all that count it. One object serves a whole log. */
export class Row<A> {
  trajectory!: Trajectory<A>;
  step!: Step<A>;
  /** Why it says nothing of any other policy. */
  flaw: Flaw | undefined;
  /** Where the logged action stands among those on offer. */
  index = 0;
  /** The logged action's slot in `table`. */
  slot = 0;
  propensity = 1;
  /** The logger's distribution, where it was logged or follows from the propensity. */
  logger: Distribution | undefined;
  readonly table = new ActionTable<A>();
  readonly #distribution = new Distribution();

  read(trajectory: Trajectory<A>, step: Step<A>): void {
    this.trajectory = trajectory;
    this.step = step;
    if (!Array.isArray(step?.actions)) this.refuse(`actions must be an array, but is ${show(step?.actions)}`);
    const { actions, action, reward, at } = step;
    if (reward !== undefined && !Number.isFinite(reward)) {
      this.refuse(`reward must be a finite number, or absent, but is ${show(reward)}`);
    }
    if (at !== undefined && !Number.isFinite(at)) this.refuse(`at must be a finite number, but is ${show(at)}`);
    if (actions.length === 0) {
      this.refuseIf(choiceProblem(action, undefined, step.propensity, step.probabilities));
      this.slot = this.table.slotOf(action);
      this.flaw = "noAlternatives";
      return;
    }
    this.table.offer(actions);
    this.index = this.table.indexOf(action);
    if (this.index < 0) this.refuseIf(choiceProblem(action, actions, undefined, undefined));
    this.slot = this.table.slots[this.index] as number;
    const stated = this.#readOdds(step);
    this.flaw = actions.length === 1 ? "singleAction" : stated ? undefined : "noPropensity";
  }

  refuse(problem: string, cause?: unknown): never {
    const place = `Decision ${show(this.step?.decisionId)} of ${show(this.trajectory.executionId)}`;
    throw new InvalidInputError(`${place}: ${problem}.`, cause === undefined ? undefined : { cause });
  }

  refuseIf(problem: string | undefined): void {
    if (problem !== undefined) this.refuse(problem);
  }

  #readOdds({ actions, action, propensity, probabilities }: Step<A>): boolean {
    const distribution = this.#distribution;
    if (probabilities !== undefined) {
      this.refuseIf(distribution.load(probabilities, actions.length));
      this.propensity = distribution.values[this.index] as number;
      if (this.propensity === 0 || (propensity !== undefined && propensity !== this.propensity)) {
        this.refuseIf(choiceProblem(action, actions, propensity, probabilities));
      }
      this.logger = distribution;
      return true;
    }
    if (propensity === undefined) return false;
    this.refuseIf(propensityProblem(propensity));
    this.propensity = propensity;
    this.logger = propensity === 1 || actions.length === 2 ? distribution : undefined;
    this.logger?.concentrate(this.index, propensity, actions.length);
    return true;
  }
}
