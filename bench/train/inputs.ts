/** The same simulated rows as a CSV file for Loom and in Vowpal Wabbit's text format, and the truth behind them. */

import { appendFileSync, writeFileSync } from "node:fs";
import { seededRandom } from "loom-runtime/learning";

export interface Shape {
  readonly rows: number;
  /** They are numbered from 1. */
  readonly actions: number;
  /** Half are numbers, and half are categories of `CATEGORIES` values. */
  readonly fields: number;
}

export type Fields = (number | string)[];

const CATEGORIES = 4;
const CHUNK = 2000;

export function drawFields({ fields }: Shape, random: () => number): Fields {
  return Array.from({ length: fields }, (_, i) =>
    i % 2 === 0 ? Number(random().toFixed(3)) : `v${Math.floor(random() * CATEGORIES)}`,
  );
}

/** The chance of a reward. It rests on the first field and the last, so a learner must read the whole row. */
export function chanceOf(values: Fields, action: number): number {
  const suits = values.at(-1) === `v${action % CATEGORIES}`;
  return 0.1 + (suits ? 0.3 : 0) + 0.2 * Number(values[0]) * (action % 2);
}

export function vwFeatures(values: Fields): string {
  return `| ${values.map((value, i) => `f${i}${i % 2 === 0 ? ":" : "="}${value}`).join(" ")}\n`;
}

export function writeLogs(shape: Shape, csvPath: string, vwPath: string): void {
  const { rows, actions, fields } = shape;
  const random = seededRandom(1);
  const propensity = (1 / actions).toPrecision(9);
  writeFileSync(csvPath, `action,reward,propensity,${Array.from({ length: fields }, (_, i) => `f${i}`)}\n`);
  writeFileSync(vwPath, "");
  for (let done = 0; done < rows; done += CHUNK) {
    let [csv, vw] = ["", ""];
    for (let row = done; row < Math.min(rows, done + CHUNK); row++) {
      const values = drawFields(shape, random);
      const action = 1 + Math.floor(random() * actions);
      const reward = Number(random() < chanceOf(values, action));
      csv += `${action},${reward},${propensity},${values}\n`;
      vw += `${action}:${-reward}:${propensity} ${vwFeatures(values)}`;
    }
    appendFileSync(csvPath, csv);
    appendFileSync(vwPath, vw);
  }
}
