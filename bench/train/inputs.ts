/** The same simulated rows as a CSV file for Loom and in Vowpal Wabbit's text format. */

import { appendFileSync, writeFileSync } from "node:fs";
import { seededRandom } from "loom-runtime/learning";

export interface Shape {
  readonly rows: number;
  readonly actions: number;
  /** Half are numbers, and half are categories of `CATEGORIES` values. */
  readonly fields: number;
}

const CATEGORIES = 4;
const CHUNK = 2000;

export function writeLogs({ rows, actions, fields }: Shape, csvPath: string, vwPath: string): void {
  const random = seededRandom(1);
  const below = (limit: number): number => Math.floor(random() * limit);
  const names = Array.from({ length: fields }, (_, i) => `f${i}`);
  const propensity = (1 / actions).toPrecision(9);
  writeFileSync(csvPath, `action,reward,propensity,${names}\n`);
  writeFileSync(vwPath, "");
  for (let done = 0; done < rows; done += CHUNK) {
    let [csv, vw] = ["", ""];
    for (let row = done; row < Math.min(rows, done + CHUNK); row++) {
      const values = names.map((_, i) => (i % 2 === 0 ? random().toFixed(3) : `v${below(CATEGORIES)}`));
      const action = 1 + below(actions);
      const suits = values[1] === `v${action % CATEGORIES}`;
      const reward = Number(random() < 0.1 + (suits ? 0.3 : 0) + 0.2 * Number(values[0]) * (action % 2));
      csv += `${action},${reward},${propensity},${values}\n`;
      const features = values.map((value, i) => `${names[i]}${i % 2 === 0 ? ":" : "="}${value}`);
      vw += `${action}:${-reward}:${propensity} | ${features.join(" ")}\n`;
    }
    appendFileSync(csvPath, csv);
    appendFileSync(vwPath, vw);
  }
}
