/** A one-turn case kept in a file, so that it outlives the worker. Each refund is appended to that file. */

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineFlow } from "../index.ts";
import { refund } from "./desk.fixture.ts";
import { governedRun, modelArguments, reasoningModel } from "./index.ts";
import { modelAt } from "./model-server.fixture.ts";

export const readCase = (folder, id) => JSON.parse(readFileSync(join(folder, id), "utf8"));
export const writeCase = (folder, id, state) => writeFileSync(join(folder, id), JSON.stringify(state));

/** `reach(id, phase)` is awaited at each phase that runs the governor's code. */
export function crashFlow(folder, url, reach = async () => {}) {
  const model = modelAt(url);
  const reads = new Map();
  return defineFlow("crash", (ctx, id) => {
    const governor = {
      async frontier() {
        const order = ["projecting", "judging", "revalidating", "rechecking", "finishing"];
        reads.set(id, (reads.get(id) ?? 0) + 1);
        await reach(id, order[reads.get(id) - 1]);
        return { id, revision: readCase(folder, id).revision, complete: false, actions: [refund], context: { id } };
      },
      mayApprove: () => true,
      async execute(proposal, { revision, idempotencyKey }) {
        const before = readCase(folder, id);
        writeCase(folder, id, { ...before, keys: [...before.keys, idempotencyKey] });
        await reach(id, "executing");
        const state = readCase(folder, id);
        const effects = [...state.effects, { amount: proposal.arguments.amount, stale: revision !== state.revision }];
        writeCase(folder, id, { ...state, effects, revision: state.revision + 1 });
        await reach(id, "executed");
      },
    };
    const selector = reasoningModel(model);
    return governedRun(ctx, { governor, selector, arguments: modelArguments(model), budget: { turns: 1 } });
  });
}
