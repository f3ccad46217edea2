/** DBOS with its defaults, running each workflow directly and not through a queue. */

import { DBOS } from "@dbos-inc/dbos-sdk";
import type { Contender, Work } from "../flows/work.ts";
import { query } from "../support/stores.ts";

export async function open(url: string, work: Work): Promise<Contender> {
  const body = async (_n: number): Promise<number> => {
    await DBOS.runStep(async () => work.decision(), { name: "decide" });
    return work.steps((name) => DBOS.runStep(async () => work.value(), { name }));
  };
  const flow = DBOS.registerWorkflow(body, { name: "bench" });
  DBOS.setConfig({ name: "bench", systemDatabaseUrl: url, logLevel: "error" });
  await DBOS.launch();
  const first = async (text: string): Promise<string> => Object.values((await query(url, text))[0] ?? {})[0] as string;
  return {
    run(n): Promise<number> {
      const id = work.id();
      return id === undefined ? flow(n) : DBOS.withNextWorkflowID(id, () => flow(n));
    },
    stored: async () => ({
      flows: Number(await first("SELECT count(*) FROM dbos.workflow_status WHERE status = 'SUCCESS'")),
      records: Number(await first("SELECT count(*) FROM dbos.operation_outputs")),
    }),
    guarantee: async () =>
      `a commit after each step, with synchronous_commit=${await first("SHOW synchronous_commit")}`,
    close: () => DBOS.shutdown(),
  };
}
