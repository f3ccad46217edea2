/** A small case for the tests: an order that can be looked up, refunded with approval, and closed. */

import { z } from "zod";
import { defineGovernor } from "./index.ts";

export const lookUp = { name: "look_up", description: "Read the order.", status: "Admissible" };
export const refund = {
  name: "refund",
  description: "Pay money back.",
  status: "ApprovalRequired",
  // Not idempotent: its own output would fail it.
  schema: z.object({ amount: z.string().regex(/^\d+$/).transform(Number) }),
};
export const close = {
  name: "close",
  description: "Close the ticket.",
  status: "Admissible",
  schema: z.object({ note: z.string() }),
};

export const MANAGER = { id: "manager", tenant: "shop" };
export const CLERK = { id: "clerk", tenant: "shop" };

export function desk(overrides = {}) {
  const state = { revision: 1, complete: false, actions: [lookUp, refund, close], effects: [], result: "done" };
  const governor = defineGovernor({
    frontier: () => {
      const { revision, complete, actions } = state;
      return { id: "ticket", revision, complete, actions, context: { effects: state.effects.length } };
    },
    mayApprove: (sender, proposal) => sender?.id !== CLERK.id || proposal.arguments.amount <= 10,
    execute: (proposal) => {
      state.effects.push([proposal.action, proposal.arguments]);
      state.revision++;
      state.complete = proposal.action === "close";
      return state.result;
    },
    ...overrides,
  });
  return { state, governor };
}

export const writeArguments = ({ action }) => (action.name === "refund" ? { amount: "25" } : { note: "bye" });
