/** The shop's side: what may be done on a ticket, who may approve a refund, and when the ticket is closed. */

import type { Principal } from "loom-runtime";
import { defineGovernor, type Governor } from "loom-runtime/run";
import { z } from "zod";
import type { Resolution, Ticket } from "./tickets.ts";

export const MANAGER: Principal = { id: "manager", tenant: "shop" };

/** What the agent knows of a ticket so far. */
export type Facts = Pick<Ticket, "topic" | "message"> &
  Partial<Pick<Ticket, "order" | "parcel">> & { refunded: boolean };

/** A real desk would keep this in its database, so that it outlives the process as the run does. */
export interface Case {
  readonly ticket: Ticket;
  revision: number;
  facts: Facts;
  resolution: Resolution;
}

export function openCase(ticket: Ticket): Case {
  const facts = { topic: ticket.topic, message: ticket.message, refunded: false };
  return { ticket, revision: 0, facts, resolution: { refundedCents: 0 } };
}

const lookUp = { name: "look_up_order", description: "Read the order's total and age.", status: "Admissible" } as const;
const track = { name: "track_parcel", description: "Ask the carrier where it is.", status: "Admissible" } as const;
const escalate = { name: "escalate", description: "Hand the ticket to a person.", status: "Admissible" } as const;
const reply = {
  name: "reply",
  description: "Answer the customer, which closes the ticket.",
  status: "Admissible",
  schema: z.object({ text: z.string().min(1) }),
} as const;
const refund = {
  name: "refund",
  description: "Pay the customer back.",
  status: "ApprovalRequired",
  schema: z.object({ cents: z.int().positive() }),
} as const;

type DeskAction = typeof lookUp | typeof track | typeof refund | typeof reply | typeof escalate;

export function governorOf(id: string, state: Case): Governor<DeskAction> {
  return defineGovernor({
    frontier() {
      const { facts, revision, resolution } = state;
      const actions = [
        ...(facts.order ? [] : [lookUp]),
        ...(facts.order && !facts.parcel ? [track] : []),
        ...(facts.order && !facts.refunded ? [refund] : []),
        reply,
        escalate,
      ];
      return { id, revision, complete: resolution.closedBy !== undefined, actions, context: facts };
    },

    mayApprove: (sender): boolean => sender?.id === MANAGER.id && sender.tenant === MANAGER.tenant,

    execute(proposal): unknown {
      const { ticket, facts, resolution } = state;
      state.revision++;
      switch (proposal.action) {
        case "look_up_order":
          state.facts = { ...facts, order: ticket.order };
          return ticket.order;
        case "track_parcel":
          state.facts = { ...facts, parcel: ticket.parcel };
          return ticket.parcel;
        case "refund":
          state.facts = { ...facts, refunded: true };
          state.resolution = { refundedCents: proposal.arguments.cents };
          return "refunded";
        default:
          state.resolution = { ...resolution, closedBy: proposal.action };
          return "closed";
      }
    },
  });
}
