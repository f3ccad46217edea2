/** The work that both sides do: a case that is complete after a number of effects, and a model that answers at once. */

import { generateText } from "ai";
import { z } from "zod";

export type Client = "function" | "ai-sdk";

export interface Contender {
  /** Works one new case to its end. */
  run(id: string, turns: number): Promise<unknown>;
  close(): Promise<void>;
}

export const schema = z.object({ order: z.string(), quantity: z.int() });
export const ACTIONS = ["look_up", "restock", "reserve", "reply"].map((name) => ({
  name,
  description: `The desk's ${name} action.`,
  status: "Admissible" as const,
  schema,
}));

const SELECTION = { action: "restock" };
const ARGUMENTS = { order: "A-1001", quantity: 3 };

function instantModel(answer: object) {
  const reply = {
    content: [{ type: "text" as const, text: JSON.stringify(answer) }],
    finishReason: { unified: "stop" as const, raw: "stop" },
    usage: {
      inputTokens: { total: 200, noCache: 200, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 10, text: 10, reasoning: 0 },
    },
    warnings: [],
  };
  return {
    specificationVersion: "v3" as const,
    provider: "bench",
    modelId: "instant",
    supportedUrls: {},
    doGenerate: async () => reply,
    doStream: () => Promise.reject(new Error("The benchmark does not stream.")),
  };
}

export const MODELS = { select: instantModel(SELECTION), arguments: instantModel(ARGUMENTS) };

export async function ask(client: Client, subject: keyof typeof MODELS, question: object): Promise<unknown> {
  if (client === "function") return subject === "select" ? SELECTION : ARGUMENTS;
  const { text } = await generateText({ model: MODELS[subject], system: subject, prompt: JSON.stringify(question) });
  return JSON.parse(text);
}

/** Effects by case, with the time of each, so that the turns reported are ones that took place. */
export const effects = new Map<string, number[]>();

export function revisionOf(id: string): number {
  return effects.get(id)?.length ?? 0;
}

export function execute(id: string): { ok: boolean } {
  const times = effects.get(id) ?? [];
  effects.set(id, times);
  times.push(performance.now());
  return { ok: true };
}
