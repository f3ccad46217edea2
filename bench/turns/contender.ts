/** One side of the benchmark, in a process of its own. */

import { serve } from "../support/child.ts";
import { inLanes } from "../support/measure.ts";
import { type Client, type Contender, effects, revisionOf } from "./work.ts";

let contender: Contender;
let cases = 0;

async function work(turns: number): Promise<number[]> {
  const id = `case-${String(cases++).padStart(8, "0")}`;
  await contender.run(id, turns);
  if (revisionOf(id) !== turns) throw new Error(`${id} had ${revisionOf(id)} effects in ${turns} turns.`);
  const times = effects.get(id) as number[];
  effects.delete(id);
  return times;
}

const api = {
  async open(module: string, path: string, client: Client): Promise<void> {
    contender = await (await import(module)).open(path, client);
  },
  /** Turns a second. */
  async round(lanes: number, turns: number, seconds: number): Promise<number> {
    const started = performance.now();
    const more = (n: number): boolean => n < lanes || performance.now() - started < seconds * 1000;
    const runs = await inLanes(lanes, more, () => work(turns));
    return (runs * turns * 1000) / (performance.now() - started);
  },
  /** When each effect of one run took place. */
  work,
  close: (): Promise<void> => contender.close(),
};

export type TurnsApi = typeof api;
serve(api);
