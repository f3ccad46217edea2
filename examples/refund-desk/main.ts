import { parseArgs } from "node:util";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { createLoom, executionAccessPolicy, type Flow } from "loom-runtime";
import type { LanguageModel, PendingApproval, RunResult } from "loom-runtime/run";
import { z } from "zod";
import { Desk } from "./desk.ts";
import { MANAGER } from "./governor.ts";
import { scriptedModel } from "./scripted-model.ts";
import { asManager, attend, type Tally, workShift } from "./shift.ts";
import { simulateTickets, type Ticket } from "./tickets.ts";

const text = { type: "string" } as const;
const { values } = parseArgs({
  options: { store: text, tickets: text, seed: text, slips: text, url: text, model: text, manual: { type: "boolean" } },
});
const { data: flags, error } = z
  .object({
    store: z.string().default(":memory:"),
    tickets: z.coerce
      .number()
      .int()
      .positive()
      .default(values.manual ? 8 : 400),
    seed: z.coerce.number().int().default(1),
    slips: z.coerce.number().min(0).max(1).default(0.05),
    url: z.url().optional(),
    model: z.string().default(""),
    manual: z.boolean().default(false),
  })
  .refine(({ url, model }) => !url === !model, "Give --url and --model together.")
  .refine(({ manual, store }) => !manual || store !== ":memory:", "--manual needs a --store that `loom` can open.")
  .safeParse(values);
if (error) {
  console.error(z.prettifyError(error));
  process.exit(2);
}

function realModel(baseURL: string, id: string): LanguageModel {
  const apiKey = process.env.MODEL_API_KEY;
  return createOpenAICompatible({ name: "desk", baseURL, apiKey, supportsStructuredOutputs: true })(id);
}

function row({ tickets, resolved, turns, modelCalls }: Tally): object {
  return { tickets, turns, "model calls": modelCalls, "task success": `${((100 * resolved) / tickets).toFixed(1)}%` };
}

const desk = new Desk(flags.url ? realModel(flags.url, flags.model) : scriptedModel(flags.slips));
const byModel = desk.flow("refund-desk", desk.modelSelector);
const access = executionAccessPolicy({ rules: { read: "tenant", signal: "tenant" } });
const loom = await createLoom({ store: flags.store, flows: [byModel], access });

const answer = (approval: PendingApproval): unknown => {
  if (!flags.manual) return asManager(loom, desk, approval);
  const { executionId, selectionId, argumentsJson } = approval;
  const sender = `--as ${MANAGER.id} --tenant ${MANAGER.tenant}`;
  return console.log(`A refund of ${argumentsJson} waits:\n  npx loom approve ${executionId} ${selectionId} ${sender}`);
};
const shift = (flow: Flow<Ticket, RunResult>, seed: number): Promise<Tally> =>
  attend(loom, workShift(loom, desk, flow, simulateTickets(flags.tickets, seed)), answer);

console.log(`Simulated tickets, worked by ${flags.url ? flags.model : "a scripted model"}.`);
if (flags.manual) console.log("Add your --store to each command, or set LOOM_STORE.");
const first = await shift(byModel, flags.seed);
if (flags.manual) console.table({ "model alone": row(first) });
else {
  const trained = desk.flow("refund-desk-trained", await desk.trainSelector(loom));
  loom.register(trained);
  console.log(`Trained a fast selector on the ${first.resolved} of ${first.tickets} runs that resolved their ticket.`);
  console.log("Both rows are for the same tickets, none of which it was trained on.");
  const before = await shift(byModel, flags.seed + 1);
  const after = await shift(trained, flags.seed + 1);
  console.table({ "before: model alone": row(before), "after: fast selector first": row(after) });
  console.log(`Model calls saved: ${(100 * (1 - after.modelCalls / before.modelCalls)).toFixed(1)}%`);
}
await loom.close();
