import { createLoom, defineFlow, type FlowContext } from "loom-runtime";
import { governedRun, modelArguments, reasoningModel, rule } from "loom-runtime/run";
import { ACTIONS, ask, type Client, type Contender, execute, MODELS, revisionOf } from "./work.ts";

export async function open(store: string, client: Client): Promise<Contender> {
  const strategies =
    client === "ai-sdk"
      ? { selector: reasoningModel(MODELS.select), arguments: modelArguments(MODELS.arguments) }
      : {
          selector: rule(async (catalogue) => ((await ask(client, "select", catalogue)) as { action: string }).action),
          arguments: (task: object) => ask(client, "arguments", task),
        };
  const flow = defineFlow("bench", (ctx: FlowContext, turns: number) => {
    const id = ctx.executionId;
    const governor = {
      frontier: () => ({ id, revision: revisionOf(id), complete: revisionOf(id) === turns, actions: ACTIONS }),
      mayApprove: () => false,
      execute: () => execute(id),
    };
    return governedRun(ctx, { governor, ...strategies, budget: { turns } });
  });
  const loom = await createLoom({ store, flows: [flow] });
  return { run: (id, turns) => loom.run(flow, turns, { id }), close: () => loom.close() };
}
