/** The agent's side: a flow that works one ticket, and a fast selector trained from what such flows logged. */

import { type Context, defineFlow, type Flow, type FlowContext, type Loom } from "loom-runtime";
import { trajectories } from "loom-runtime/learning";
import { trainPolicy } from "loom-runtime/policies";
import {
  type Catalogue,
  demonstratedConfidence,
  demonstrations,
  fastTyped,
  governedRun,
  hybrid,
  type LanguageModel,
  modelArguments,
  type RunResult,
  reasoningModel,
  type Selector,
  type SingleSelector,
} from "loom-runtime/run";
import { type Case, type Facts, governorOf, openCase } from "./governor.ts";
import { RETURN_WINDOW_DAYS, type Ticket } from "./tickets.ts";

const instructions = `You work a shop's support desk. Refund the whole order when its parcel is lost, or when it came
damaged and is at most ${RETURN_WINDOW_DAYS} days old, and never otherwise. Track a late parcel before you answer.
Escalate legal threats. Close every other ticket with a reply.`;

export class Desk {
  /** By execution id. */
  readonly cases = new Map<string, Case>();
  readonly #model: LanguageModel;
  readonly modelSelector: SingleSelector;

  constructor(model: LanguageModel) {
    this.#model = model;
    this.modelSelector = reasoningModel(model, { instructions });
  }

  flow(name: string, selector: Selector): Flow<Ticket, RunResult> {
    const writeArguments = modelArguments(this.#model, { instructions });
    return defineFlow(name, (ctx: FlowContext, ticket: Ticket): Promise<RunResult> => {
      const state = this.cases.get(ctx.executionId) ?? openCase(ticket);
      this.cases.set(ctx.executionId, state);
      const governor = governorOf(ctx.executionId, state);
      return governedRun(ctx, { governor, selector, arguments: writeArguments, features, budget: { turns: 8 } });
    });
  }

  /** Imitates the choices of the runs that resolved their ticket, and leaves to the model what it is unsure of. */
  async trainSelector(loom: Loom): Promise<Selector> {
    const log = trajectories(loom.events(), { decision: "select", outcome: "resolved" });
    const { policy } = await trainPolicy(demonstrations(log), { id: "routine-turns", alpha: 0, holdOut: 0 });
    const fast = fastTyped(policy, { confidence: await demonstratedConfidence(log) });
    return hybrid({ fast, fallback: this.modelSelector, threshold: 0.9 });
  }
}

/** The policy is linear, so the facts that matter together are given as one category. The message stays out of it. */
function features({ context, history }: Catalogue): Context {
  const { topic, order, parcel } = context as Facts;
  const age = order && (order.daysOld <= RETURN_WINDOW_DAYS ? "recent" : "old");
  const last = history.at(-1);
  return { situation: [topic, age, parcel, last?.action, last?.outcome].filter(Boolean).join(" ") };
}
