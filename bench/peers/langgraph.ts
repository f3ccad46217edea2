/** LangGraph's functional API on its SQLite checkpointer, as its documentation sets it up. */

import { setMaxListeners } from "node:events";
import { entrypoint, task } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import type { Contender, Work } from "../flows/work.ts";

// Parallel tasks all listen to one signal, and printing a warning for each flow would be timed too.
setMaxListeners(0);

const SYNCHRONOUS = ["OFF", "NORMAL", "FULL", "EXTRA"];

export async function open(path: string, work: Work): Promise<Contender> {
  const checkpointer = SqliteSaver.fromConnString(path);
  const decide = task("decide", async () => work.decision());
  const step = task("step", async (_name: string) => work.value());
  const flow = entrypoint({ name: "bench", checkpointer }, async (_input: { n: number }) => {
    await decide();
    return work.steps(async (name) => await step(name));
  });
  const { db } = checkpointer;
  const count = (rest: string): number => db.prepare(`SELECT count(*) FROM ${rest}`).pluck().get() as number;
  return {
    run: async (n) =>
      await flow.invoke({ n }, { durability: "sync", configurable: { thread_id: work.id() ?? `flow-${n}` } }),
    stored: async () => ({
      flows: count("writes WHERE channel = '__end__'"),
      records: count("writes WHERE channel = '__return__'"),
    }),
    async guarantee(): Promise<string> {
      const level = db.pragma("synchronous", { simple: true }) as number;
      const survives = level < 2 ? "survives a crash, but power loss can undo its last commits" : "survives power loss";
      return `durability "sync", WAL, synchronous=${SYNCHRONOUS[level]}: ${survives}`;
    },
    close: async () => void db.close(),
  };
}
