import { createLoom, defineFlow, type ExecutionSummary, type Principal } from "loom-runtime";
import { decideWithPolicy } from "loom-runtime/learning";
import { uniform } from "loom-runtime/policies";
import type { Contender, Work } from "./work.ts";

export async function open(location: string, work: Work): Promise<Contender> {
  const policy = uniform();
  const flow = defineFlow("bench", async (ctx, _n: number) => {
    await decideWithPolicy(ctx, "route", policy, work.context, work.actions);
    return work.steps((name) => ctx.step(name, work.value));
  });
  const loom = await createLoom({ store: location, flows: [flow] });
  const [newestBefore] = await loom.list({ limit: 1 });

  function principal(): Principal | undefined {
    if (!work.shape.users) return undefined;
    const user = Math.floor(Math.random() * work.shape.users);
    return { id: `user-${user}`, tenant: `tenant-${user % 5}` };
  }

  async function runAndReward(n: number): Promise<number> {
    const id = work.id() ?? `flow-${n}`;
    const result = await loom.run(flow, n, { id });
    const { appended } = await loom.recordOutcome(id, { decisionId: "route", key: "csat", score: 0.8 });
    if (!appended) throw new Error("An outcome was not appended.");
    return result;
  }

  async function recordsOf({ id }: ExecutionSummary): Promise<number> {
    const { events } = await loom.store.read(`execution/${id}`, { types: ["decision.recorded", "step.completed"] });
    return events.length;
  }

  return {
    run: work.shape.outcome ? runAndReward : (n) => loom.run(flow, n, { id: work.id(), principal: principal() }),
    async stored() {
      const total = { flows: 0, records: 0 };
      for (let after: string | undefined; ; ) {
        const page = await loom.list({ after, limit: 500 });
        const end = page.findIndex(({ id }) => id === newestBefore?.id);
        const done = (end < 0 ? page : page.slice(0, end)).filter(({ status }) => status === "completed");
        total.flows += done.length;
        for (const records of await Promise.all(done.map(recordsOf))) total.records += records;
        if (end >= 0 || page.length === 0) return total;
        after = page.at(-1)?.id;
      }
    },
    guarantee: async () =>
      location.startsWith("postgres")
        ? "synchronous commit before each step and the result: survives power loss"
        : "WAL, synchronous=FULL, before each step and the result: survives power loss",
    close: () => loom.close(),
  };
}
