import { show } from "../runtime/limits.ts";
import { ActionAudit } from "./action-audit.ts";
import { present } from "./build-report.ts";
import { NEVER_EXPLORED, outOfRange } from "./caveats.ts";
import { Row } from "./row.ts";
import type { RewardRange } from "./settings.ts";
import type { ActionSummary, DecisionSummary, FailingCheck, Traffic } from "./summary.ts";
import { Counts, Timeline } from "./timeline.ts";
import type { Step, Trajectory } from "./trajectory.ts";
import { UnitCells } from "./units.ts";
import { counted } from "./wording.ts";

/** The most policy versions, and outcome keys, that are listed for one decision. */
const MAX_LISTED = 1000;

/** All that a summary keeps about one decision name. */
export class DecisionTally<A> {
  readonly row = new Row<A>();
  readonly #name: string;
  readonly #total = new Counts();
  /** By slot. */
  readonly #actions: Counts[] = [];
  readonly #policies = new Map<string, { id: string; version: string; steps: number }>();
  #lastPolicy: { id: string; version: string; steps: number } | undefined;
  readonly #keys = new Set<string>();
  readonly #flaws = { noAlternatives: 0, singleAction: 0, noPropensity: 0 };
  readonly #audit = new ActionAudit();
  readonly #audited = new UnitCells(1);
  readonly #timeline: Timeline | undefined;
  #evaluable = 0;
  #weighable = 0;
  #explored = false;
  #firstAt = Infinity;
  #lastAt = -Infinity;
  #leastReward = Infinity;
  #greatestReward = -Infinity;

  constructor(name: string, periods: number | undefined) {
    this.#name = name;
    this.#timeline = periods === undefined ? undefined : new Timeline(periods);
  }

  noteOutcome(key: string): void {
    if (this.#keys.size < MAX_LISTED) this.#keys.add(key);
  }

  add(trajectory: Trajectory<A>, step: Step<A>, unit: number): void {
    const { row } = this;
    row.read(trajectory, step);
    const { at, reward, policy } = step;
    const rewarded = reward === undefined ? 0 : 1;
    while (row.slot >= this.#actions.length) this.#actions.push(new Counts());
    this.#actions[row.slot]?.add(1, rewarded, reward ?? 0);
    this.#total.add(1, rewarded, reward ?? 0);
    if (reward !== undefined) {
      this.#leastReward = Math.min(this.#leastReward, reward);
      this.#greatestReward = Math.max(this.#greatestReward, reward);
    }
    if (at !== undefined) {
      this.#firstAt = Math.min(this.#firstAt, at);
      this.#lastAt = Math.max(this.#lastAt, at);
      this.#timeline?.cover(this.#firstAt, this.#lastAt);
      this.#timeline?.at(row.slot, at).add(1, rewarded, reward ?? 0);
    }
    if (policy) this.#countPolicy(policy.id, policy.version);
    if (row.flaw) {
      this.#flaws[row.flaw]++;
      return;
    }
    this.#weighable++;
    this.#evaluable += rewarded;
    this.#explored ||= row.propensity < 1;
    // A sticky unit repeats one draw, so only its first row is evidence about the logger.
    const cell = this.#audited.locate(unit);
    if (this.#audited.cells[cell] === 0) this.#audit.add(row);
    this.#audited.cells[cell] = 1;
  }

  /** `keysChosen` says that a mean over several outcome keys is wanted. */
  summary(range: RewardRange, keysChosen: boolean): DecisionSummary<A> {
    const mixed = !keysChosen && this.#keys.size > 1;
    const traffic = ({ steps, rewarded, rewards }: Counts): Traffic =>
      present({
        steps,
        rewarded,
        coverage: rewarded / steps,
        meanReward: rewarded && !mixed ? rewards / rewarded : undefined,
      });
    const actions = this.row.table.actions.flatMap((action, slot): ActionSummary<A>[] => {
      const counts = this.#actions[slot];
      if (!counts?.steps) return [];
      const timeline = this.#timeline?.of(slot).map(([from, period]) => ({ from, ...traffic(period) }));
      return [present({ action, ...traffic(counts), share: counts.steps / this.#total.steps, timeline })];
    });
    const dated = this.#firstAt <= this.#lastAt;
    return present({
      name: this.#name,
      ...traffic(this.#total),
      evaluable: this.#evaluable,
      ...(dated && { firstAt: this.#firstAt, lastAt: this.#lastAt, periodMs: this.#timeline?.periodMs }),
      actions: actions.sort((a, b) => b.steps - a.steps),
      policies: [...this.#policies.values()].sort((a, b) => b.steps - a.steps),
      outcomes: [...this.#keys].sort(),
      failingChecks: this.#failingChecks(range, mixed),
    });
  }

  #countPolicy(id: string, version: string): void {
    let policy = this.#lastPolicy;
    if (policy?.id !== id || policy.version !== version) {
      const key = `${id}\n${version}`;
      policy = this.#policies.get(key) ?? { id, version, steps: 0 };
      if (this.#policies.size < MAX_LISTED) this.#policies.set(key, policy);
      this.#lastPolicy = policy;
    }
    policy.steps++;
  }

  #failingChecks(range: RewardRange, mixed: boolean): FailingCheck[] {
    const { actions } = this.row.table;
    const { noAlternatives, singleAction, noPropensity } = this.#flaws;
    const steps = (count: number): string => counted(count, "step");
    const sides = ({ more, fewer }: { more: number[]; fewer: number[] }): string =>
      Object.entries({ "more often": more, "less often": fewer })
        .filter(([, slots]) => slots.length > 0)
        .map(([how, slots]) => `${how} for ${show(slots.map((slot) => actions[slot]))}`)
        .join(" and ");
    const mislogged = sides(this.#audit.mislogged(actions.length));
    const silent = sides(this.#audit.silent(actions.length));
    const observed = [this.#leastReward, this.#greatestReward] as const;
    const found: [FailingCheck["check"], string | false][] = [
      [
        "alternatives",
        noAlternatives > 0 &&
          `No alternatives were logged for ${steps(noAlternatives)}. Choose with decideWithPolicy, which records them.`,
      ],
      [
        "alternatives",
        singleAction > 0 && `Only one action was on offer in ${steps(singleAction)}, which is no choice to learn from.`,
      ],
      [
        "propensities",
        noPropensity > 0 &&
          `No propensity was logged for ${steps(noPropensity)}, as when a choice is overridden or its policy states none. Evaluation skips those.`,
      ],
      ["explored", this.#weighable > 0 && !this.#explored && NEVER_EXPLORED],
      [
        "weights",
        mislogged !== "" &&
          `Choices stray from their logged propensities: they were made ${mislogged}. Log the exact probabilities that choices are drawn from.`,
      ],
      [
        "rewards",
        this.#total.rewarded === 0 && "No step has a reward. Record outcomes, or set missingReward or terminalReward.",
      ],
      [
        "rewards",
        mixed &&
          `Several outcome keys reward it: ${show([...this.#keys].sort())}. Choose with the "outcome" option to see mean rewards.`,
      ],
      [
        "missingRewards",
        silent !== "" &&
          `Rewards go missing by action: ${silent}. Record the missing outcomes, or set missingReward to what silence means.`,
      ],
      ["rewardRange", !mixed && (observed[0] < range[0] || observed[1] > range[1]) && outOfRange(observed, range)],
    ];
    return found.flatMap(([check, message]) => (message ? [{ check, message }] : []));
  }
}
