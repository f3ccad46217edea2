/**
 * Finds the fields that were filled in after the choice, such as what was bought. A policy that reads one repeats the
 * logged action just where it paid, passes the gate on that, and gains nothing once it serves.
 */

import { fieldReader, type Leaf } from "../linear/fields.ts";
import { Foretelling } from "./foretelling.ts";
import type { SampledStep } from "./survey.ts";

/** A step that was drawn at random. Only such steps show what any action would have met. */
type Drawn = SampledStep & { readonly propensity: number };
type Values = (Leaf | undefined)[];

/** Those of `paths` that give away the action or the reward. */
export function hindsightFields(sample: readonly SampledStep[], paths: readonly string[]): string[] {
  const rows = independentDraws(sample);
  const columns = new Map(paths.map((path): [string, Values] => [path, new Array(rows.length).fill(undefined)]));
  let row = 0;
  const read = fieldReader<Values>(
    (path) => columns.get(path),
    (values, value) => {
      values[row] = value;
    },
  );
  for (; row < rows.length; row++) read(rows[row]?.context);

  // Wrong propensities, or rows sorted by action, make anything seem to foretell it.
  const anything = new Foretelling();
  for (const { action, propensity } of rows) anything.add("", action, propensity);

  return paths.filter((path) => {
    const values = columns.get(path) as Values;
    const kinds = values.map(kindOf);
    const [usual] = heaviest(kinds, () => 1);
    const byKind = new Foretelling();
    for (const [i, { action, propensity }] of rows.entries())
      if (kinds[i] !== usual) byKind.add(kinds[i], action, propensity);
    if (byKind.shown && byKind.meanGain > Math.max(0, anything.meanGain) + 0.25) return true;
    return marksReward(rows, (i) => kinds[i] !== usual) || copiesReward(rows, values);
  });
}

/** A sticky unit repeats one draw, so only its first row counts. */
function independentDraws(sample: readonly SampledStep[]): Drawn[] {
  const met = new Set<string>();
  return sample.filter(
    (step): step is Drawn =>
      step.propensity !== undefined &&
      (step.unit === undefined || (!met.has(step.unit) && Boolean(met.add(step.unit)))),
  );
}

/** Numbers of about one size are one kind, except for small whole ones, which may be codes. */
function kindOf(value: Leaf | undefined): Leaf | undefined {
  if (typeof value !== "number" || (Number.isInteger(value) && Math.abs(value) <= 1000)) return value;
  return Math.sign(value) * (Math.round(2 * Math.log2(Math.abs(value))) + 10_000);
}

/** Whether the marked rows have one reward whatever the action, which the others seldom have. No choice needs such a mark. */
function marksReward(rows: readonly Drawn[], isMarked: (row: number) => boolean): boolean {
  const marked = rows.filter((_, i) => isMarked(i));
  const rewards = marked.map(({ reward }) => reward);
  const [reward, share] = heaviest(rewards, (i) => 1 / (marked[i] as Drawn).propensity);
  if (!(share >= 0.95)) return false;
  const alike = rows.filter((row) => row.reward === reward).length;
  const elsewhere = rows.filter((row, i) => row.reward === reward && !isMarked(i)).length;
  const unlikely = marked.length * Math.log(rows.length / alike) > 15;
  return unlikely && elsewhere <= 0.1 * (rows.length - marked.length);
}

/** Whether the field is the reward in other units. */
function copiesReward(rows: readonly Drawn[], values: Values): boolean {
  const n = rows.length;
  let [x, y, xx, yy, xy] = [0, 0, 0, 0, 0];
  for (const [i, { reward }] of rows.entries()) {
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

/** The item with the most weight, and its share of all the weight. */
function heaviest<Item>(items: readonly Item[], weightAt: (place: number) => number): [Item | undefined, number] {
  const weights = new Map<Item, number>();
  let best: Item | undefined;
  let most = 0;
  let total = 0;
  for (let i = 0; i < items.length; i++) {
    const item = items[i] as Item;
    const weight = (weights.get(item) ?? 0) + weightAt(i);
    weights.set(item, weight);
    total += weightAt(i);
    if (weight > most) [best, most] = [item, weight];
  }
  return [best, most / total];
}
