/** Simulated logs for the evaluation benchmark. They take a while to make, so each is kept for the next run. */

import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { createLoom, defineFlow } from "loom-runtime";
import { decideWithPolicy, seededRandom } from "loom-runtime/learning";
import { uniform } from "loom-runtime/policies";
import { inLanes } from "../support/measure.ts";
import { run } from "../support/processes.ts";
import { python } from "../support/python.ts";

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

const BASE_COLUMNS = "id,action,reward,propensity,position,device,country,age,score,hour";

export interface Shape {
  readonly rows: number;
  readonly actions: number;
  /** Of the context. Past the first six, they are numbers and categories in turn. */
  readonly fields: number;
  /** Adds the column `at`. */
  readonly timed: boolean;
}

/** The logger favours one action in each row, so propensities differ from row to row. */
export function csvLog({ rows, actions, fields, timed }: Shape): Promise<string> {
  const random = seededRandom(1);
  const below = (limit: number): number => Math.floor(random() * limit);
  const more = Array.from({ length: fields - 6 }, (_, i) => `f${i}`);
  function row(id: number): string {
    const [favourite, bias] = [below(actions), 0.1 + 0.4 * random()];
    const action = random() < bias ? favourite : below(actions);
    const propensity = (1 - bias) / actions + (action === favourite ? bias : 0);
    const reward = Number(random() < 0.05 + action / actions / 10);
    const context = [
      1 + below(3),
      DEVICES[below(3)],
      COUNTRIES[below(6)],
      18 + below(60),
      random().toFixed(4),
      below(24),
      ...more.map((_, i) => (i % 2 === 0 ? random().toFixed(3) : `v${below(4)}`)),
      ...(timed ? [new Date(Date.UTC(2026, 0) + 1003 * id).toJSON()] : []),
    ];
    return `${id},${action},${reward},${propensity.toFixed(6)},${context}\n`;
  }
  return kept(`${rows}x${actions}x${fields}${timed ? "-timed" : ""}.csv`, (path) => {
    appendFileSync(path, `${[BASE_COLUMNS, ...more, ...(timed ? ["at"] : [])]}\n`);
    for (let from = 0; from < rows; from += 10_000) {
      appendFileSync(path, Array.from({ length: Math.min(10_000, rows - from) }, (_, i) => row(from + i)).join(""));
    }
  });
}

/** The same rows, as pandas saves them by default in another format. */
export function converted(csv: string, format: "jsonl" | "parquet"): Promise<string> {
  const script = `
import sys, pandas
log = pandas.read_csv(sys.argv[1])
if "at" in log: log["at"] = pandas.to_datetime(log["at"]).dt.tz_localize(None)
log.${format === "parquet" ? "to_parquet(sys.argv[2])" : 'to_json(sys.argv[2], orient="records", lines=True)'}`;
  return kept(`${parse(csv).name}.${format}`, (path) => void run([python(), "-c", script, csv, path]));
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
