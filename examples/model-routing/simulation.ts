/** Stands in for customers and language models, so that the example runs offline and the truth is known. */

import { seededRandom } from "loom-runtime/learning";

export const MODELS = ["small", "large", "coder"] as const;
export type Model = (typeof MODELS)[number];

const TOPICS = ["password", "billing", "outage", "api"] as const;

export type Ticket = {
  readonly id: string;
  readonly topic: (typeof TOPICS)[number];
  readonly words: number;
  readonly customer: { readonly plan: "free" | "team" };
};

/** How often each model satisfies a customer, for a ticket of middling length. */
const SATISFACTION: Record<Ticket["topic"], Record<Model, number>> = {
  password: { small: 0.85, large: 0.6, coder: 0.45 },
  billing: { small: 0.6, large: 0.62, coder: 0.35 },
  outage: { small: 0.3, large: 0.75, coder: 0.5 },
  api: { small: 0.25, large: 0.45, coder: 0.85 },
};

/** The small model is quick with a short ticket, and loses the thread of a long one. */
const EFFECT_OF_LENGTH: Record<Model, number> = { small: -0.3, large: 0.2, coder: 0 };
const MAX_WORDS = 400;
const SHARE_RATED = 0.8;

/** The truth, which no policy sees. */
export function satisfaction({ topic, words }: Ticket, model: Model): number {
  return SATISFACTION[topic][model] + EFFECT_OF_LENGTH[model] * (words / MAX_WORDS - 0.5);
}

export interface Visit {
  readonly ticket: Ticket;
  /** Whether the customer was satisfied, or undefined if they never say. */
  rate(model: Model): boolean | undefined;
}

export function simulateVisits(day: number, count: number): Visit[] {
  const random = seededRandom(day);
  return Array.from({ length: count }, (_, n): Visit => {
    const ticket: Ticket = {
      id: `day${day}-${n}`,
      topic: TOPICS[Math.floor(random() * TOPICS.length)] as Ticket["topic"],
      words: Math.ceil(random() * MAX_WORDS),
      customer: { plan: random() < 0.7 ? "free" : "team" },
    };
    const [rates, mood] = [random() < SHARE_RATED, random()];
    return { ticket, rate: (model) => (rates ? mood < satisfaction(ticket, model) : undefined) };
  });
}

export async function askModel(model: Model, ticket: Ticket): Promise<string> {
  return `A simulated answer from the ${model} model about ${ticket.topic}.`;
}
