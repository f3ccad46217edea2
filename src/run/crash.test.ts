import { fork } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { FROM_SOURCE } from "../../test/support/processes.ts";
import { freshStore, STORE_KINDS, scratchFolder } from "../../test/support/stores.ts";
import { crashFlow, readCase, writeCase } from "./crash-flow.fixture.ts";
import { open } from "./harness.fixture.ts";
import { approve, pendingApprovals, readRunRecord } from "./index.ts";
import { modelServer } from "./model-server.fixture.ts";

/** For a kill in each phase: model calls in all, then the outcome if the case stood still and if it moved meanwhile. */
const PHASES = {
  projecting: [2, "executed", "executed"],
  selecting: [3, "executed", "executed"],
  writing: [3, "executed", "stale-revision"],
  waiting: [2, "executed", "stale-revision"],
  judging: [2, "executed", "stale-revision"],
  revalidating: [2, "executed", "stale-revision"],
  rechecking: [2, "executed", "superseded"],
  executing: [2, "executed", "superseded"],
  executed: [2, "superseded", "superseded"],
  finishing: [2, "executed", "executed"],
};
const ids = Object.keys(PHASES).flatMap((phase) => [`${phase}-still`, `${phase}-moved`]);

test.each(STORE_KINDS)("a worker killed in each phase of a turn is resumed, on %s", async (kind) => {
  const [store, folder, held] = [await freshStore(kind), scratchFolder(), new Set()];
  const server = await modelServer(({ prompt }) => {
    const { id } = prompt.context;
    if (!held.has(id) && id.startsWith(prompt.actions ? "selecting" : "writing")) return held.add(id) && { hang: true };
    return { content: prompt.actions ? { action: "refund" } : { amount: "25" } };
  });
  onTestFinished(server.close);
  const flow = crashFlow(folder, server.url);
  const client = await open({ store, worker: false });
  for (const id of ids) {
    writeCase(folder, id, { revision: 1, effects: [], keys: [] });
    await client.start(flow, id, { id });
  }
  const answered = new Set();
  async function answer(unless = () => false) {
    for (const approval of await pendingApprovals(client)) {
      if (answered.has(approval.selectionId) || unless(approval.executionId)) continue;
      answered.add(approval.selectionId);
      await approve(client, approval, { wait: 0 });
    }
  }

  const program = new URL("./crash-worker.fixture.ts", import.meta.url);
  const worker = fork(program, [store, folder, server.url], { execArgv: [...FROM_SOURCE] });
  onTestFinished(() => void worker.kill("SIGKILL"));
  worker.on("message", (id) => held.add(id));
  const notHeld = async () => {
    await answer((id) => id.startsWith("waiting") && held.add(id));
    return ids.filter((id) => !held.has(id));
  };
  await expect.poll(notHeld, { interval: 100, timeout: 40_000 }).toEqual([]);
  worker.kill("SIGKILL");
  await once(worker, "exit");

  for (const id of ids.filter((id) => id.endsWith("moved"))) {
    writeCase(folder, id, { ...readCase(folder, id), revision: 10 });
  }
  const loom = await open({ store, flows: [flow] });
  const completed = () => answer().then(() => loom.list({ status: "completed" }));
  await expect.poll(completed, { interval: 100 }).toHaveLength(ids.length);

  for (const id of ids) {
    const [phase, fate] = id.split("-");
    const [calls, still, moved] = PHASES[phase];
    const outcome = fate === "still" ? still : moved;
    const { effects, keys } = readCase(folder, id);
    expect({
      id,
      outcome: (await loom.result(id)).history[0].outcome,
      calls: server.requests.filter(({ prompt }) => prompt.context.id === id).length,
      effects,
      states: (await readRunRecord(client, id)).selections().map(({ state }) => state),
    }).toEqual({
      id,
      outcome,
      // Arguments are not written again for a selection that is already stale.
      calls: id === "writing-moved" ? 2 : calls,
      effects: outcome === "executed" || phase === "executed" ? [{ amount: 25, stale: false }] : [],
      states: [outcome === "stale-revision" ? "Refused" : "Admitted"],
    });
    if (id === "executing-still") expect(keys).toEqual([keys[0], keys[0]]);
  }
});
