/** Small logs and policies for the tests of this folder. */

import { seededRandom } from "./index.ts";

export const AB = ["a", "b"];
export const ABC = ["a", "b", "c"];

export const always = (action) => ({ id: `always:${action}`, version: "1", select: () => ({ action, propensity: 1 }) });

export const mixture = (probabilities) => ({
  id: "mixture",
  version: "1",
  select: (_context, actions) => ({ action: actions[probabilities.findIndex((p) => p > 0)], probabilities }),
});

/** One trajectory for each step, over two evenly chosen actions unless the step says otherwise. */
export const logOf = (...steps) =>
  steps.map(({ unit, ...step }, i) => ({
    executionId: `row ${i + 1}`,
    unit,
    steps: [{ decisionId: "d", context: {}, actions: AB, action: "a", propensity: 0.5, ...step }],
  }));

/** Bernoulli rewards with mean `q` by action. `change` may alter each step. */
export function simulatedLog({ rows, mu, q, drawn = mu, seed = 1, change = (_step, _random) => ({}) }) {
  const random = seededRandom(seed);
  const actions = ABC.slice(0, mu.length);
  return Array.from({ length: rows }, (_, at) => {
    let rest = random();
    const index = drawn.findIndex((p) => {
      rest -= p;
      return rest < 0;
    });
    const reward = Number(random() < q[index]);
    const step = { at, actions, action: actions[index], propensity: mu[index], probabilities: mu, reward };
    return logOf({ ...step, ...change(step, random) })[0];
  });
}

export const decided = (id, fields = {}) => ({
  type: "decision.recorded",
  id,
  name: id.split("#")[0],
  choice: "a",
  alternatives: AB,
  context: {},
  policy: { id: "coin", version: "1", propensity: 0.5 },
  ...fields,
});
export const scored = (decisionId, score, fields = {}) => ({
  type: "outcome.recorded",
  decisionId,
  key: "csat",
  score,
  by: "host",
  ...fields,
});
export const started = (childId, id = childId) => ({ type: "child.started", id, childId, flow: "child" });

export const eventsOf = (executions) =>
  Object.entries(executions).flatMap(([executionId, events]) =>
    events.map((event, seq) => ({ executionId, seq, at: 0, ...event })),
  );

export async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}
