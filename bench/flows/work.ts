import { randomBytes, randomUUID } from "node:crypto";
import type { Shape } from "./shapes.ts";

/** What a shape asks of each contender. */
export interface Work {
  readonly shape: Shape;
  readonly context: Record<string, string | number>;
  readonly actions: string[];
  /** A uniform choice with all that Loom records of one, for contenders that have no decisions of their own. */
  decision(): { choice: string };
  value(): string;
  /** Runs the shape's steps through the contender's own `step`, and gives how many returned their value. */
  steps(step: (name: string) => Promise<string>): Promise<number>;
  /** Undefined leaves the id to the contender. */
  id(): string | undefined;
}

export interface Contender {
  /** Runs one flow, and gives its result, which is that of `work.steps`. */
  run(n: number): Promise<number>;
  /** Reads back from the store how many flows finished, and how many decisions and steps it holds. */
  stored(): Promise<{ flows: number; records: number }>;
  /** What an acknowledged flow survives, read from the live connection where it can be. */
  guarantee(): Promise<string>;
  close(): Promise<void>;
}

export function workOf(shape: Shape): Work {
  const list = <Item>(length: number, item: (i: number) => Item): Item[] => Array.from({ length }, (_, i) => item(i));
  const context = Object.fromEntries(list(shape.fields, (i) => [`field${i}`, i % 2 ? i / 8 : `value-${i}`]));
  const actions = list(shape.actions, (i) => `action-${i}`);
  const names = list(shape.steps, (i) => `step-${i}`);
  const policy = {
    id: "uniform",
    propensity: 1 / actions.length,
    probabilities: actions.map(() => 1 / actions.length),
  };
  // Random text, because Postgres would compress a repeated character to nothing.
  const value = randomBytes(shape.valueLength).toString("base64url").slice(0, shape.valueLength);
  return {
    shape,
    context,
    actions,
    decision: () => ({
      choice: actions[Math.floor(Math.random() * actions.length)] as string,
      context,
      actions,
      policy,
    }),
    value: () => value,
    async steps(step): Promise<number> {
      const values = shape.parallel ? await Promise.all(names.map((name) => step(name))) : [];
      if (!shape.parallel) for (const name of names) values.push(await step(name));
      return values.filter((each) => each.length === value.length).length;
    },
    id: () => (shape.randomIds ? randomUUID() : undefined),
  };
}
