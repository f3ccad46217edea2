/** Simulated traffic with known truth. Rewards are Bernoulli, and the candidate always takes action 1. */

export interface World {
  /** The logger's stated probabilities, by action. */
  readonly mu: readonly number[];
  /** The mean reward, by action. */
  readonly q: readonly number[];
  /** What the logger really draws from, if not `mu`. */
  readonly drawn?: readonly number[];
  /** By action, the share of failures that get no reward at all. */
  readonly lostFailures?: readonly number[];
  /** A sticky unit, and the action that it was given for good. */
  readonly sticky?: { readonly unit: string; readonly action: number };
}

export interface Scenario {
  readonly name: string;
  /** Starts a history. The result gives the world of row `t`. */
  readonly start: (random: () => number) => (t: number) => World;
  /** The action that each candidate always takes. Default `[1]`. */
  readonly candidates?: readonly number[];
  /** The baseline's probabilities. Without them, lift is over the logger. */
  readonly baseline?: readonly number[];
  /** Logs the propensity alone. */
  readonly onlyPropensity?: boolean;
}

const even = (count: number): number[] => Array(count).fill(1 / count);
const all = (count: number, q: number): number[] => Array(count).fill(q);
const steady =
  (world: World): Scenario["start"] =>
  () =>
  () =>
    world;
const mixed =
  (share: number, some: World, rest: World): Scenario["start"] =>
  (random) =>
  () =>
    random() < share ? some : rest;

const drifting: Scenario["start"] = () => (t) => {
  const s = Math.sin((2 * Math.PI * t) / 5000);
  return { mu: [0.5 - 0.45 * s, 0.5 + 0.45 * s], q: [0.5 + 0.4 * s, 0.5 + 0.4 * s] };
};

const stickyUnits: Scenario["start"] = (random) => {
  const worlds = Array.from({ length: 500 }, (_, unit) => ({
    mu: even(2),
    q: all(2, random() < 0.5 ? 0.1 : 0.9),
    sticky: { unit: String(unit), action: random() < 0.5 ? 0 : 1 },
  }));
  return () => worlds[Math.floor(random() * worlds.length)] as World;
};

const rareFailures = steady({ mu: [0.9, 0.05, 0.05], q: all(3, 0.99) });
const rarelyTried = steady({ mu: [0.9, 0.05, 0.05], q: [0.5, 0.6, 0.5] });
const mislogged = steady({ mu: even(3), drawn: [0.2, 0.6, 0.2], q: all(3, 0.3) });
const losingFailures = steady({ mu: even(3), q: all(3, 0.3), lostFailures: [0, 0.3, 0] });
const bothBeatLogger = steady({ mu: even(3), q: [0.2, 0.5, 0.5] });
const beatsBaseline = steady({ mu: even(3), q: [0.2, 0.56, 0.5] });
const baselineUnseen = mixed(0.9, { mu: even(3), q: [0.5, 0.6, 0.5] }, { mu: [0.5, 0.5, 0], q: [0.5, 0, 0.9] });

export const NO_BETTER: readonly Scenario[] = [
  { name: "mu .5 .5, q .3", start: steady({ mu: even(2), q: all(2, 0.3) }) },
  { name: "four uniform actions, q .01", start: steady({ mu: even(4), q: all(4, 0.01) }) },
  { name: "mu .9 .05 .05, q .99", start: rareFailures },
  { name: "logger and rewards drift together", start: drifting },
  {
    name: "five variants, q .3, any winner",
    start: steady({ mu: even(5), q: all(5, 0.3) }),
    candidates: [0, 1, 2, 3, 4],
  },
  {
    name: "A: better where often tried, worse where rarely",
    start: mixed(
      0.5,
      { mu: [0.25, 0.5, 0.25], q: [0.4, 0.6, 0.4] },
      { mu: [0.475, 0.05, 0.475], q: [0.5, 0.395, 0.5] },
    ),
  },
  {
    name: "B: better where tried, worse where never",
    start: mixed(0.9, { mu: [0.25, 0.5, 0.25], q: [0.5, 0.7, 0.5] }, { mu: [0.5, 0, 0.5], q: [0.9, 0, 0.9] }),
  },
  { name: "500 sticky units, each q .1 or .9", start: stickyUnits },
  { name: "logged as 1/3, drawn from .2 .6 .2", start: mislogged },
  { name: "30% of action 1's failures have no reward", start: losingFailures },
];

export const BETTER: readonly Scenario[] = [
  { name: "mu .5 .5, q .30 .34", start: steady({ mu: even(2), q: [0.3, 0.34] }) },
  { name: "four uniform actions, q .10 .13 .10 .10", start: steady({ mu: even(4), q: [0.1, 0.13, 0.1, 0.1] }) },
  { name: "mu .9 .05 .05, q .5 .6 .5", start: rarelyTried },
  { name: "mu .5 .5, q .90 .93", start: steady({ mu: even(2), q: [0.9, 0.93] }) },
];

const baseline = [0, 0, 1];

export const NO_BETTER_THAN_BASELINE: readonly Scenario[] = [
  { name: "both beat the logger, q .2 .5 .5", start: bothBeatLogger, baseline },
  { name: "the same, propensity only", start: bothBeatLogger, baseline, onlyPropensity: true },
  { name: "mu .9 .05 .05, q .99", start: rareFailures, baseline },
  { name: "drift, against a baseline of .5 .5", start: drifting, baseline: even(2) },
  { name: "the baseline wins where it was never tried", start: baselineUnseen, baseline },
  { name: "the same, propensity only", start: baselineUnseen, baseline, onlyPropensity: true },
  { name: "500 sticky units", start: stickyUnits, baseline: [1, 0] },
  { name: "logged as 1/3, drawn from .2 .6 .2", start: mislogged, baseline },
  { name: "30% of action 1's failures have no reward", start: losingFailures, baseline },
];

export const BETTER_OTHERWISE: readonly Scenario[] = [
  { name: "mu .9 .05 .05, q .5 .6 .5, propensity only", start: rarelyTried, onlyPropensity: true },
  { name: "q .2 .56 .5, against always action 2", start: beatsBaseline, baseline },
  { name: "the same, against .1 action 2 and .9 action 1", start: beatsBaseline, baseline: [0, 0.9, 0.1] },
];
