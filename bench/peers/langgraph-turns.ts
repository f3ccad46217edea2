/**
 * A LangGraph graph of select, arguments and execute on its SQLite checkpointer. Its state keeps the
 * last 20 turns, as Loom's does, and it is asked for none of Loom's revalidation or run record.
 */

import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { ACTIONS, ask, type Client, type Contender, execute, revisionOf, schema } from "../turns/work.ts";

const State = Annotation.Root({
  id: Annotation<string>,
  turns: Annotation<number>,
  action: Annotation<string>,
  input: Annotation<unknown>,
  history: Annotation<object[]>({ reducer: (past, next) => [...past, ...next].slice(-20), default: () => [] }),
});

export async function open(path: string, client: Client): Promise<Contender> {
  const checkpointer = SqliteSaver.fromConnString(path);
  const actions = ACTIONS.map(({ schema: _, ...offered }) => offered);
  const graph = new StateGraph(State)
    .addNode("select", async ({ history }) => (await ask(client, "select", { actions, history })) as { action: string })
    .addNode("arguments", async ({ action, history }) => ({
      input: schema.parse(await ask(client, "arguments", { action, history })),
    }))
    .addNode("execute", ({ id, action, input }) => ({ history: [{ action, input, result: execute(id) }] }))
    .addEdge(START, "select")
    .addEdge("select", "arguments")
    .addEdge("arguments", "execute")
    .addConditionalEdges("execute", ({ id, turns }) => (revisionOf(id) === turns ? END : "select"))
    .compile({ checkpointer });
  return {
    run: (id, turns) =>
      graph.invoke(
        { id, turns },
        { durability: "sync", recursionLimit: 3 * turns + 1, configurable: { thread_id: id } },
      ),
    close: async () => void checkpointer.db.close(),
  };
}
