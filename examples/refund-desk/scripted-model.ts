/** Stands in for a language model, offline. It reads the prompts that a real one would get. */

import { hash } from "node:crypto";
import { MockLanguageModelV3 } from "ai/test";
import type { LanguageModel, PastTurn } from "loom-runtime/run";
import type { Facts } from "./governor.ts";
import { RETURN_WINDOW_DAYS } from "./tickets.ts";

interface Prompt {
  readonly context: Facts;
  readonly history: readonly PastTurn[];
  /** The selected action, when arguments are asked for. */
  readonly action?: { readonly name: string };
}

function nextAction({ context: { topic, message, order, parcel, refunded }, history }: Prompt): string {
  if (message.includes("lawyer")) return "escalate";
  if (topic === "question" || topic === "other" || refunded || history.at(-1)?.outcome === "denied") return "reply";
  if (!order) return "look_up_order";
  if (topic === "damaged") return order.daysOld <= RETURN_WINDOW_DAYS ? "refund" : "reply";
  if (!parcel) return "track_parcel";
  return parcel === "lost" ? "refund" : "reply";
}

function answer(prompt: Prompt, slips: number): object {
  const { action, context } = prompt;
  if (action?.name === "refund") return { cents: context.order?.cents };
  if (action) return { text: context.refunded ? "We have refunded your order." : "Thank you for writing to us." };
  const luck = hash("sha256", JSON.stringify(context), "buffer").readUInt16BE() / 2 ** 16;
  return { action: context.order && luck < slips ? "reply" : nextAction(prompt) };
}

/** `slips` is the share of choices, once it has seen the order, at which it closes the ticket whatever is due. */
export function scriptedModel(slips: number): LanguageModel {
  return new MockLanguageModelV3({
    modelId: "scripted",
    async doGenerate({ prompt: messages }) {
      const parts = messages.flatMap((message) => (message.role === "user" ? message.content : []));
      const prompt = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
      const text = JSON.stringify(answer(JSON.parse(prompt), slips));
      const [input, output] = [Math.ceil(JSON.stringify(messages).length / 4), Math.ceil(text.length / 4)];
      return {
        content: [{ type: "text", text }],
        finishReason: { unified: "stop", raw: "stop" },
        usage: {
          inputTokens: { total: input, noCache: input, cacheRead: 0, cacheWrite: 0 },
          outputTokens: { total: output, text: output, reasoning: 0 },
        },
        warnings: [],
      };
    },
  });
}
