/**
 * Finds the fields that were filled in after the choice, such as what was bought. A policy that reads one repeats the
 * logged action just where it paid, passes the gate on that, and gains nothing once it serves.
 */

import type { Leaf } from "../linear/fields.ts";
import { Foretelling } from "./foretelling.ts";
import type { Column, Table } from "./sample.ts";
import type { SampledStep } from "./survey.ts";

/** A step that was drawn at random. Only such steps show what any action would have met. */
type Drawn = SampledStep & { readonly propensity: number };
type Values = (Leaf | undefined)[];

/** Rows, grouped by some value of theirs. */
interface Groups {
  /** Each row's group. */
  readonly of: readonly number[];
  readonly sizes: readonly number[];
}

/** Those of `paths` that give away the action or the reward. */
export function hindsightFields(sample: Table<SampledStep>, paths: readonly string[]): string[] {
  const { rows, places } = independentDraws(sample.rows);

  // Wrong propensities, or rows sorted by action, make anything seem to foretell it.
  const anything = new Foretelling();
  for (const { action, propensity } of rows) anything.add("", action, propensity);

  const rewards = grouped(rows.map(({ reward }) => reward));

  return paths.filter((path) => {
    const values = valuesAt(places, rows.length, sample.columns.get(path) as Column);
    const kinds = grouped(values.map(kindOf));
    const usual = placeOfGreatest(kinds.sizes);
    const unusual: number[] = [];
    const byKind = new Foretelling();
    for (let i = 0; i < rows.length; i++) {
      if (kinds.of[i] === usual) continue;
      const { action, propensity } = rows[i] as Drawn;
      byKind.add(kinds.of[i], action, propensity);
      unusual.push(i);
    }
    if (byKind.shown && byKind.meanGain > Math.max(0, anything.meanGain) + 0.25) return true;
    return marksReward(rows, rewards, unusual) || copiesReward(rows, values);
  });
}

/** A sticky unit repeats one draw, so only its first row counts. `places` has each step's row, or -1. */
function independentDraws(steps: readonly SampledStep[]): { rows: Drawn[]; places: number[] } {
  const met = new Set<string>();
  const rows: Drawn[] = [];
  const places = steps.map((step) => {
    if (step.propensity === undefined || (step.unit !== undefined && met.has(step.unit))) return -1;
    if (step.unit !== undefined) met.add(step.unit);
    return rows.push(step as Drawn) - 1;
  });
  return { rows, places };
}

/** A value for each of the `count` rows that have a place. Of a list, it is the last. */
function valuesAt(places: readonly number[], count: number, column: Column): Values {
  const values: Values = new Array(count).fill(undefined);
  for (let i = 0; i < column.rows.length; i++) {
    const place = places[column.rows[i] as number] as number;
    if (place >= 0) values[place] = column.values[i];
  }
  return values;
}

/** Numbers of about one size are one kind, except for small whole ones, which may be codes. */
function kindOf(value: Leaf | undefined): Leaf | undefined {
  if (typeof value !== "number" || (Number.isInteger(value) && Math.abs(value) <= 1000)) return value;
  return Math.sign(value) * (Math.round(2 * Math.log2(Math.abs(value))) + 10_000);
}

/** Whether the marked rows have one reward whatever the action, which the others seldom have. No choice needs such a mark. */
function marksReward(rows: readonly Drawn[], rewards: Groups, marked: readonly number[]): boolean {
  const weights = new Float64Array(rewards.sizes.length);
  let total = 0;
  for (const i of marked) {
    const weight = 1 / (rows[i] as Drawn).propensity;
    (weights[rewards.of[i] as number] as number) += weight;
    total += weight;
  }
  const reward = placeOfGreatest(weights);
  if (!((weights[reward] as number) / total >= 0.95)) return false;
  const alike = rewards.sizes[reward] as number;
  const elsewhere = alike - marked.filter((i) => rewards.of[i] === reward).length;
  const unlikely = marked.length * Math.log(rows.length / alike) > 15;
  return unlikely && elsewhere <= 0.1 * (rows.length - marked.length);
}

/** Whether the field is the reward in other units. */
function copiesReward(rows: readonly Drawn[], values: Values): boolean {
  const n = rows.length;
  let [x, y, xx, yy, xy] = [0, 0, 0, 0, 0];
  for (let i = 0; i < n; i++) {
    const { reward } = rows[i] as Drawn;
    const value = values[i];
    const amount = typeof value === "number" ? value : 0;
    x += amount;
    y += reward;
    xx += amount * amount;
    yy += reward * reward;
    xy += amount * reward;
  }
  const spread = (n * xx - x * x) * (n * yy - y * y);
  return n >= 100 && spread > 0 && (n * xy - x * y) ** 2 > 0.999 * spread;
}

function grouped(values: Values): Groups {
  const groups = new Map<Leaf | undefined, number>();
  const sizes: number[] = [];
  const of = values.map((value) => {
    let group = groups.get(value);
    if (group === undefined) {
      group = sizes.push(0) - 1;
      groups.set(value, group);
    }
    (sizes[group] as number)++;
    return group;
  });
  return { of, sizes };
}

function placeOfGreatest(values: ArrayLike<number>): number {
  let best = 0;
  for (let i = 1; i < values.length; i++) if ((values[i] as number) > (values[best] as number)) best = i;
  return best;
}
