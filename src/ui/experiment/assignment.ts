import { decideWithPolicy, type Policy } from "../../learning/index.ts";
import type { Loom } from "../../runtime/api.ts";
import { ExecutionConflictError, ExecutionNotFoundError, ExecutionStateError } from "../../runtime/errors.ts";
import type { Context } from "../../runtime/events.ts";
import { defineFlow, type Flow } from "../../runtime/flow.ts";
import { flowName } from "./definition.ts";

export interface AssignmentInput {
  readonly unit: string;
  readonly context: Context;
}

const HOST = { system: true } as const;

/** A viewer's one decision. Its execution has no principal, because that would put their id in the log. */
export function assignmentFlow<Variant extends string>(
  name: string,
  variants: readonly Variant[],
  policy: Policy<Variant>,
): Flow<AssignmentInput, Variant> {
  return defineFlow(flowName(name), (ctx, { unit, context }: AssignmentInput) =>
    decideWithPolicy(ctx, name, policy, context, variants, { unit }),
  );
}

/** The variant that execution `id` chose, deciding it now on a first visit. */
export async function variantOf<Variant>(
  loom: Loom,
  flow: Flow<AssignmentInput, Variant>,
  id: string,
  input: AssignmentInput,
): Promise<Variant> {
  const status = await loom.status(id, HOST).then((found) => found.status, unless(ExecutionNotFoundError));
  // Of two first visits at once with different contexts, one starts the execution and the other takes its answer.
  if (status === undefined) await loom.start(flow, input, { id, ...HOST }).catch(unless(ExecutionConflictError));
  // A policy that once threw must not lock this viewer out for good.
  if (status === "failed" || status === "halted") await loom.retry(id, HOST).catch(unless(ExecutionStateError));
  return loom.result<Variant>(id, HOST);
}

function unless(expected: abstract new (...args: never[]) => Error): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof expected)) throw error;
  };
}
