/** Simulated logs for the evaluation benchmark. They take a while to make, so each is kept for the next run. */

import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { createLoom, defineFlow } from "loom-runtime";
import { decideWithPolicy, seededRandom } from "loom-runtime/learning";
import { uniform } from "loom-runtime/policies";
import { inLanes } from "../support/measure.ts";

const DEVICES = ["phone", "desktop", "tablet"];
const COUNTRIES = ["jp", "us", "de", "fr", "br", "in"];

async function kept(name: string, make: (path: string) => Promise<void> | void): Promise<string> {
  const path = fileURLToPath(new URL(`../../.loom/eval/${name}`, import.meta.url));
  if (existsSync(path)) return path;
  const partial = `${path}.partial`;
  mkdirSync(dirname(path), { recursive: true });
  for (const suffix of ["", "-wal", "-shm"]) rmSync(partial + suffix, { force: true });
  await make(partial);
  renameSync(partial, path);
  return path;
}

/** Ten columns and 34 actions. The logger favours one action in each row, so propensities differ from row to row. */
export function csvLog(rows: number): Promise<string> {
  const random = seededRandom(1);
  const below = (limit: number): number => Math.floor(random() * limit);
  function row(id: number): string {
    const [favourite, bias] = [below(34), 0.1 + 0.4 * random()];
    const action = random() < bias ? favourite : below(34);
    const propensity = (1 - bias) / 34 + (action === favourite ? bias : 0);
    const reward = Number(random() < 0.05 + action / 340);
    const context = [
      1 + below(3),
      DEVICES[below(3)],
      COUNTRIES[below(6)],
      18 + below(60),
      random().toFixed(4),
      below(24),
    ];
    return `${id},${action},${reward},${propensity.toFixed(6)},${context}\n`;
  }
  return kept(`${rows}.csv`, (path) => {
    appendFileSync(path, "id,action,reward,propensity,position,device,country,age,score,hour\n");
    for (let from = 0; from < rows; from += 10_000) {
      appendFileSync(path, Array.from({ length: Math.min(10_000, rows - from) }, (_, i) => row(from + i)).join(""));
    }
  });
}

/** A SQLite store written by real flows, each of one decision among four actions and its outcome. */
export function storedLog(decisions: number): Promise<string> {
  const policy = uniform();
  const route = defineFlow("route", async (ctx, n: number) => {
    const context = { device: DEVICES[n % 3], country: COUNTRIES[n % 6], age: 18 + (n % 60), score: (n % 997) / 997 };
    const action = await decideWithPolicy(ctx, "route", policy, context, ["0", "1", "2", "3"]);
    await ctx.outcome({ decisionId: "route", key: "click", success: ctx.random() < 0.1 + Number(action) / 50 });
  });
  return kept(`${decisions}.db`, async (path) => {
    const loom = await createLoom({ store: path, flows: [route] });
    await inLanes(
      500,
      (n) => n < decisions,
      (n) => loom.run(route, n),
    );
    await loom.close();
  });
}
