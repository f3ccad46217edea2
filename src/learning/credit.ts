/** Gives each decision of an execution tree its reward. */

import { InvalidInputError } from "../runtime/errors.ts";
import { show } from "../runtime/limits.ts";
import { type Decision, type Ending, Execution, type Outcome } from "./execution-trees.ts";
import { groupBy } from "./group-by.ts";
import { Selection, type Selector } from "./selection.ts";
import { refuseUnknownOptions, requireOption } from "./settings.ts";
import type { Step, Trajectory } from "./trajectory.ts";

export interface CreditOptions {
  /** Which decisions, by name. Needed when the log has several. */
  readonly decision?: Selector<Decision>;
  /** Which outcomes are the reward, by key. Needed when there are several. Several chosen keys are averaged. */
  readonly outcome?: Selector<Outcome>;
  /** What a terminal reward is multiplied by for each later decision in the tree. Default 1. */
  readonly discount?: number;
  /** Scores how a tree's root ended, where no outcome was recorded for the whole execution. */
  readonly terminalReward?: (ending: Ending) => number | undefined;
  /** The reward of a decision that got none, such as 0 for no click. Without it, such a step is skipped. */
  readonly missingReward?: number;
  /** Leaves out decisions made after this time, whose rewards may still be on their way. */
  readonly until?: number | Date;
  /** Refuses a chosen name that the log lacks while it has others. By default that is a warning: it may be too new. */
  readonly strict?: boolean;
}

interface Placed {
  readonly decision: Decision;
  readonly execution: Execution;
}

const NO_ACTIONS: readonly never[] = Object.freeze([]);
/** Up to this many outcomes, searching them all is cheaper than indexing them. */
const FEW = 8;

export class Credit<A> {
  readonly decisions: Selection<Decision>;
  readonly outcomes: Selection<Outcome>;
  /** Hears of each outcome key that rewards a decision. */
  onReward: ((name: string, key: string) => void) | undefined;
  readonly #options: CreditOptions;
  readonly #discount: number;
  readonly #until: number;
  /** These three are of the current tree. */
  readonly #indexes = new Map<Execution, Map<string | undefined, Outcome[]>>();
  #scoredRoot: Execution | undefined;
  #rootScore: number | undefined;

  constructor(options: CreditOptions) {
    const { decision, outcome, discount = 1, terminalReward, missingReward, until = Infinity, ...others } = options;
    const { strict: _, ...unknown } = others;
    refuseUnknownOptions("trajectories", unknown);
    this.#options = options;
    this.#discount = discount;
    this.#until = until instanceof Date ? until.getTime() : until;
    this.decisions = new Selection("decision", "decision names", decision);
    this.outcomes = new Selection("outcome", "outcome keys", outcome);
    requireOption(typeof discount === "number" && discount >= 0 && discount <= 1, "discount", "from 0 to 1", discount);
    requireOption(Number.isFinite(missingReward ?? 0), "missingReward", "a finite number", missingReward);
    requireOption(typeof (terminalReward ?? Number) === "function", "terminalReward", "a function", terminalReward);
    requireOption(typeof this.#until === "number" && !Number.isNaN(this.#until), "until", "a Date or a time", until);
  }

  get needsEndings(): boolean {
    return this.#options.terminalReward !== undefined;
  }

  /** Once the log is read, a sentence for each chosen name that it did not show. */
  unmatched(): string[] {
    const { strict = false, missingReward } = this.#options;
    // `missingReward` would turn a misspelt key into a full set of rewards, on which the gate could pass a candidate.
    return [...this.decisions.unmatched(strict), ...this.outcomes.unmatched(strict || missingReward !== undefined)];
  }

  /** Adds to `page` one trajectory for each unit that the tree decided for. */
  assign(root: Execution, page: Trajectory<A>[]): void {
    const placed = decisionsOf(root);
    const byUnit = placed.length > 1 ? new Map<string | undefined, Step<A>[]>() : undefined;
    for (let i = 0; i < placed.length; i++) {
      const { decision, execution } = placed[i] as Placed;
      if (!this.decisions.accepts(decision.name, decision) || decision.at > this.#until) continue;
      const reward = this.#score(execution, decision.id, decision.name) ?? this.#inherited(placed, i);
      const step = stepOf<A>(decision, reward ?? this.#options.missingReward);
      const { unit } = decision;
      const earlier = byUnit?.get(unit);
      if (earlier) earlier.push(step);
      else {
        const steps = [step];
        byUnit?.set(unit, steps);
        page.push({ executionId: root.id, unit, steps });
      }
    }
    if (this.#indexes.size > 0) this.#indexes.clear();
  }

  /** The terminal reward of the nearest execution that has one, discounted back from the tree's last decision. */
  #inherited(placed: readonly Placed[], position: number): number | undefined {
    const { decision, execution } = placed[position] as Placed;
    let reward: number | undefined;
    for (let owner: Execution | undefined = execution; owner && reward === undefined; owner = owner.parent) {
      reward = this.#score(owner, undefined, decision.name);
    }
    reward ??= this.#scoreEnding(execution.root);
    return reward === undefined ? undefined : reward * this.#discount ** (placed.length - 1 - position);
  }

  /** The mean, over the chosen keys that were recorded, of each key's latest score. */
  #score(execution: Execution, decisionId: string | undefined, name: string): number | undefined {
    const outcomes = this.#outcomesFor(execution, decisionId);
    const keys = outcomes.length > 1 ? new Set<string>() : undefined;
    let sum = 0;
    let count = 0;
    for (let i = outcomes.length - 1; i >= 0; i--) {
      const outcome = outcomes[i] as Outcome;
      const { key, score } = outcome;
      if (outcome.decisionId !== decisionId || keys?.has(key) || !this.outcomes.accepts(key, outcome)) continue;
      if (!Number.isFinite(score)) throw unusable(`Outcome ${show(key)}`, execution, score);
      keys?.add(key);
      this.onReward?.(name, key);
      sum += score;
      count++;
    }
    return count > 0 ? sum / count : undefined;
  }

  #outcomesFor(execution: Execution, decisionId: string | undefined): readonly Outcome[] {
    if (execution.outcomes.length <= FEW) return execution.outcomes;
    let index = this.#indexes.get(execution);
    if (!index) {
      index = groupBy(execution.outcomes, (outcome) => outcome.decisionId);
      this.#indexes.set(execution, index);
    }
    return index.get(decisionId) ?? [];
  }

  #scoreEnding(root: Execution): number | undefined {
    if (!root.ending || !this.#options.terminalReward) return undefined;
    if (root !== this.#scoredRoot) {
      const score = this.#options.terminalReward(root.ending);
      if (score !== undefined && !Number.isFinite(score)) throw unusable("terminalReward", root, score);
      this.#scoredRoot = root;
      this.#rootScore = score;
    }
    return this.#rootScore;
  }
}

/** A tree's decisions by time. Those of one millisecond keep the order of the calls that led to them. */
function decisionsOf(root: Execution): Placed[] {
  const placed: Placed[] = [];
  const path = [{ execution: root, next: 0 }];
  let hasChildren = false;
  for (let top = path[0]; top; top = path[path.length - 1]) {
    const part = top.execution.parts[top.next++];
    if (part instanceof Execution) {
      path.push({ execution: part, next: 0 });
      hasChildren = true;
    } else if (part) placed.push({ decision: part, execution: top.execution });
    else if (path.length > 1) path.pop();
    else break;
  }
  return hasChildren ? placed.sort((a, b) => a.decision.at - b.decision.at) : placed;
}

function stepOf<A>(decision: Decision, reward: number | undefined): Step<A> {
  const policy = decision.overridden ? undefined : decision.policy;
  return {
    decisionId: decision.id,
    name: decision.name,
    at: decision.at,
    context: decision.context,
    actions: (decision.alternatives ?? NO_ACTIONS) as readonly A[],
    action: decision.choice as A,
    propensity: policy?.propensity,
    probabilities: policy?.probabilities,
    reward,
    policy: policy && { id: policy.id, version: policy.version },
  };
}

function unusable(what: string, execution: Execution, score: unknown): InvalidInputError {
  return new InvalidInputError(
    `${what} scores execution ${show(execution.id)} ${show(score)}. A reward must be a finite number.`,
  );
}
