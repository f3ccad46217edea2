/** The process in which one contender runs one shape. */

import { serve } from "../support/child.ts";
import { inLanes } from "../support/measure.ts";
import type { Shape } from "./shapes.ts";
import { type Contender, workOf } from "./work.ts";

let contender: Contender;
let steps: number;
let flows = 0;

const api = {
  async open(module: string, location: string, shape: Shape): Promise<void> {
    contender = await (await import(module)).open(location, workOf(shape));
    steps = shape.steps;
  },

  /** Flows a second. Those in flight at the deadline are finished, counted and timed. */
  async round(concurrency: number, seconds: number): Promise<number> {
    const started = performance.now();
    const runOne = async (): Promise<void> => {
      if ((await contender.run(flows++)) !== steps) throw new Error("A flow gave the wrong result.");
    };
    const count = await inLanes(concurrency, () => performance.now() < started + seconds * 1000, runOne);
    return (count * 1000) / (performance.now() - started);
  },

  /** Throws unless the store holds all that was timed. Gives the contender's guarantee. */
  async finish(): Promise<string> {
    const stored = await contender.stored();
    if (stored.flows !== flows || stored.records !== flows * (steps + 1))
      throw new Error(`${flows} flows ran, but the store holds ${JSON.stringify(stored)}.`);
    const guarantee = await contender.guarantee();
    await contender.close();
    return guarantee;
  },
};

export type ContenderApi = typeof api;
serve(api);
