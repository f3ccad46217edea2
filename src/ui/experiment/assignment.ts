import { decideWithPolicy, type Policy } from "../../learning/index.ts";
import type { Loom } from "../../runtime/api.ts";
import { ExecutionConflictError, ExecutionNotFoundError, ExecutionStateError } from "../../runtime/errors.ts";
import type { Context } from "../../runtime/events.ts";
import { type AnyFlow, defineFlow, type Flow, type FlowContext } from "../../runtime/flow.ts";
import { STOPPED } from "../../runtime/lifecycle.ts";
import { createLoom } from "../../runtime/loom.ts";
import { sortedSet } from "../checks.ts";
import { digest } from "../records.ts";
import { flowName } from "./definition.ts";
import { noteRetry } from "./retries.ts";

export interface AssignmentInput {
  readonly unit: string;
  readonly context: Context;
}

export interface Chooser {
  readonly variants: readonly string[];
  readonly policy: Policy<string>;
}

const HOST = { system: true } as const;

/** A viewer's one decision. Its execution has no principal, because that would put their id in the log. */
export function assignmentFlow(
  name: string,
  variants: readonly string[],
  latest: () => Chooser,
): Flow<AssignmentInput, string> {
  const decide = (ctx: FlowContext, { unit, context }: AssignmentInput): Promise<string> =>
    decideWithPolicy(ctx, name, latest().policy, context, latest().variants, { unit });
  // A replica that was deployed with other variants must not take up this one's queued decisions.
  return defineFlow(flowName(name), decide, { version: digest(JSON.stringify(sortedSet(variants))).slice(0, 8) });
}

/** The variant that execution `id` chose, deciding it now on a first visit. */
export async function variantOf(
  loom: Loom,
  flow: Flow<AssignmentInput, string>,
  id: string,
  input: AssignmentInput,
): Promise<string> {
  const found = await loom.status(id, HOST).catch(unless(ExecutionNotFoundError));
  if (!found) {
    // Of two first visits at once with different contexts, one starts the execution and the other takes its answer.
    await loom.start(flow, input, { id, ...HOST }).catch(unless(ExecutionConflictError));
    if ((await loom.status(id, HOST)).status === "queued") await runHere(loom, flow);
  } else if (found.status !== "completed") {
    // A policy that once threw must not lock this viewer out for good.
    if (STOPPED.includes(found.status)) {
      await noteRetry(loom.store, id);
      await loom.retry(id, HOST).catch(unless(ExecutionStateError));
    }
    await runHere(loom, flow);
  }
  return loom.result<string>(id, HOST);
}

/** A page is waiting, and a serverless Loom has no worker. This one knows no other flow, so it takes no other work. */
async function runHere({ store }: Loom, flow: AnyFlow): Promise<void> {
  const own = await createLoom({ store, flows: [flow], worker: false });
  await own.drain().finally(() => own.close());
}

function unless(expected: abstract new (...args: never[]) => Error): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof expected)) throw error;
  };
}
