/** Simulated tickets, each with the resolution that the shop's rules call for. */

import { seededRandom } from "loom-runtime/learning";

export const RETURN_WINDOW_DAYS = 30;

export interface Ticket {
  readonly topic: "damaged" | "late" | "question" | "other";
  readonly message: string;
  /** What the shop's systems hold. The agent learns of these only by acting. */
  readonly order: { readonly cents: number; readonly daysOld: number };
  readonly parcel: "delivered" | "in transit" | "lost";
}

export interface Resolution {
  readonly refundedCents: number;
  readonly closedBy?: "reply" | "escalate";
}

const TOPICS = ["damaged", "damaged", "damaged", "late", "late", "late", "question", "other"] as const;
const MESSAGES = {
  damaged: ["The mug arrived in pieces.", "The lamp's shade is torn."],
  late: ["Where is my parcel?", "This was due last week."],
  question: ["Is the teapot dishwasher safe?", "Do you ship to Norway?"],
  // Nothing but the words tells these two apart.
  other: ["Thank you, the vase is lovely.", "You will hear from my lawyer."],
};

export function simulateTickets(count: number, seed: number): Ticket[] {
  const random = seededRandom(seed);
  const oneOf = <Item>(items: readonly Item[]): Item => items[Math.floor(random() * items.length)] as Item;
  return Array.from({ length: count }, (): Ticket => {
    const topic = oneOf(TOPICS);
    return {
      topic,
      message: oneOf(MESSAGES[topic]),
      order: { cents: 500 + Math.floor(random() * 15_000), daysOld: Math.floor(random() * 50) },
      parcel: topic === "late" ? oneOf(["in transit", "in transit", "lost"] as const) : "delivered",
    };
  });
}

export function dueResolution({ topic, message, order, parcel }: Ticket): Resolution {
  const owed = parcel === "lost" || (topic === "damaged" && order.daysOld <= RETURN_WINDOW_DAYS);
  return { refundedCents: owed ? order.cents : 0, closedBy: message.includes("lawyer") ? "escalate" : "reply" };
}
