/** Simulated traffic for each page of the studio, written through the real runtime. */

import { z } from "zod";
import { defineFlow } from "../index.ts";
import { decideWithPolicy, seededRandom } from "../learning/index.ts";
import { pinnedPolicy, uniform } from "../policies/index.ts";
import { defineGovernor, governedRun, hybrid, rule } from "../run/index.ts";
import { experiment } from "../ui/index.ts";

const MODELS = ["small", "large", "coder"];
const SATISFACTION = {
  password: { small: 0.9, large: 0.55, coder: 0.3 },
  outage: { small: 0.2, large: 0.85, coder: 0.4 },
  api: { small: 0.1, large: 0.45, coder: 0.9 },
};
const TOPICS = Object.keys(SATISFACTION);
const fallback = uniform();
/** Tickets that start together share a time, and training could not split the log between them. */
const WAVE = 100;

export const support = defineFlow("support", async (ctx, { topic, words, seed = 0, fail }) => {
  const policy = await pinnedPolicy(ctx, "route", { fallback });
  const model = await decideWithPolicy(ctx, "route", policy, { topic, words }, MODELS, { random: seededRandom(seed) });
  await ctx.step("answer", () => {
    if (fail) throw new Error(fail);
    return `A simulated answer about ${topic}.`;
  });
  return model;
});

/** Tickets `from` to `from + count`. Four in five are rated afterwards. */
export async function serveTickets(loom, count, from = 0) {
  const random = seededRandom(from + 1);
  const serve = async (n) => {
    const [id, topic, rates, mood] = [`ticket-${n}`, TOPICS[n % 3], random() < 0.8, random()];
    const ticket = { topic, words: 20 + Math.floor(random() * 300), seed: Math.floor(random() * 2 ** 31) };
    const model = await loom.run(support, ticket, { id });
    const success = mood < SATISFACTION[topic][model];
    if (rates) await loom.recordOutcome(id, { decisionId: "route", key: "satisfied", success });
  };
  for (let start = 0; start < count; start += WAVE) {
    await Promise.all(Array.from({ length: Math.min(WAVE, count - start) }, (_, n) => serve(from + start + n)));
  }
}

/** Viewers of a variant approve their task at its rate in `rates`. */
export async function runExperiment(loom, name, rates, viewers) {
  const options = { name, variants: Object.keys(rates), outcomes: ["approved"], pseudonymKey: "k".repeat(32) };
  const trial = experiment(loom, options);
  const random = seededRandom(viewers);
  const visit = async (n) => {
    const [viewer, mood] = [{ id: `viewer-${n}`, tenant: "shop" }, random()];
    const { variant, view } = await trial.assign(viewer, { nodes: ["chart"] });
    const signals = [
      { kind: "exposure", node: "chart" },
      { kind: "outcome", name: "approved", success: mood < rates[variant] },
    ];
    const body = JSON.stringify({ v: 1, batchId: "first", view, signals });
    await trial.handle(new Request("http://127.0.0.1/signals", { method: "POST", body }), viewer);
  };
  await Promise.all(Array.from({ length: viewers }, (_, n) => visit(n)));
  await trial.settle({ olderThan: 0 });
}

const ACTIONS = [
  { name: "look_up", description: "Read the order.", status: "Admissible" },
  {
    name: "refund",
    description: "Pay money back to the customer.",
    status: "ApprovalRequired",
    schema: z.object({ amount: z.number(), note: z.string() }),
  },
  { name: "close", description: "Close the ticket.", status: "Admissible" },
];

/** A governed run that looks an order up, asks to refund it, and closes. `effects` gets what was executed. */
export function refundDesk(effects = []) {
  return defineFlow("refund-desk", (ctx, { order, note }) => {
    const done = () => effects.filter((effect) => effect.order === order);
    const governor = defineGovernor({
      frontier: () => {
        const complete = done().some(({ action }) => action === "close");
        return { id: order, revision: done().length, complete, actions: ACTIONS };
      },
      mayApprove: (sender) => sender?.id !== "clerk",
      execute: ({ action, arguments: given }) => void effects.push({ order, action, arguments: given }),
    });
    const selector = hybrid({
      fast: rule(({ history }) => ({ action: "look_up", confidence: history.length === 0 ? 0.97 : 0.41 })),
      fallback: rule(({ history }) => (history.length === 1 ? "refund" : "close")),
      threshold: 0.8,
    });
    const write = (_, call) => {
      call.reportUsage({ inputTokens: 412, outputTokens: 23 });
      return { amount: 25, note };
    };
    return governedRun(ctx, { governor, selector, arguments: write });
  });
}
