/** A flow, as data, so that every contender runs the same one: a decision and then some steps. */
export interface Shape {
  readonly fields: number;
  readonly actions: number;
  readonly steps: number;
  readonly parallel?: true;
  /** The length of each step's value. */
  readonly valueLength: number;
  readonly randomIds?: true;
  /** Each of Loom's flows is started by one of this many users, at random. The others have no users. */
  readonly users?: number;
  /** A reward is attached after each flow ends. */
  readonly outcome?: true;
  /** How many executions Loom's store holds beforehand. The others start empty. */
  readonly seeded?: number;
}

const basic: Shape = { fields: 2, actions: 2, steps: 2, valueLength: 4 };

export const SHAPES: Record<string, Shape> = {
  basic,
  "decide-only": { ...basic, steps: 0 },
  "20kb-values": { ...basic, valueLength: 20_000 },
  "200-fields": { ...basic, fields: 200 },
  "500-actions": { ...basic, actions: 500 },
  "random-ids": { ...basic, randomIds: true },
  "10000-users": { ...basic, users: 10_000 },
  "100-parallel": { ...basic, steps: 100, parallel: true },
  outcome: { ...basic, outcome: true },
  million: { ...basic, seeded: 1_000_000 },
  "million-random-ids": { ...basic, seeded: 1_000_000, randomIds: true },
};
