import { inspect } from "node:util";
import type { EventFields, EventType, LoomEvent, PolicyStamp, Principal, Recorder } from "./events.ts";

/** How much of a value one line has room for. */
const VALUE_LENGTH = 100;

function brief(value: unknown): string {
  const text =
    value instanceof Error
      ? `${value.name}: ${value.message}`
      : inspect(value, { breakLength: Number.POSITIVE_INFINITY, compact: true, maxStringLength: VALUE_LENGTH });
  // An error inside a value brings its stack, over several lines.
  const line = text.slice(0, 4 * VALUE_LENGTH).replace(/\s*\n\s*/g, " ");
  return line.length > VALUE_LENGTH ? `${[...line].slice(0, VALUE_LENGTH).join("")}…` : line;
}

/** Nothing for a value that is not there, as after compaction. */
function labelled(label: string, value: unknown): string {
  return value === undefined ? "" : `${label} ${brief(value)}`;
}

function by(who: Recorder | Principal | undefined = "host"): string {
  return typeof who === "string" ? `the ${who}` : `${who.id} of ${who.tenant}`;
}

function time(at: number): string {
  return new Date(at).toISOString();
}

function chosenBy(policy: PolicyStamp | undefined): string {
  if (!policy) return "";
  const odds = policy.propensity === undefined ? "" : `, propensity ${Number(policy.propensity.toPrecision(3))}`;
  return ` (policy ${policy.id} version ${policy.version}${odds})`;
}

const DESCRIPTIONS: { readonly [Type in EventType]: (event: EventFields[Type]) => string } = {
  "execution.started": ({ flow, version, input, principal, parent }) =>
    `Started ${flow} version ${version}${principal ? ` for ${by(principal)}` : ""}` +
    `${parent ? ` as a child of ${parent.executionId}` : ""}${labelled(" with", input)}`,
  "execution.forked": ({ from }) => `Forked from ${from}`,
  "execution.completed": ({ result }) => `Completed${labelled(" with", result)}`,
  "execution.failed": ({ error }) => `Failed${labelled(" with", error)}`,
  "execution.cancelled": (event) => `Cancelled by ${by(event.by)}`,
  "execution.halted": ({ reason }) => `Halted: ${reason}`,
  "execution.retried": ({ undo }) => `Retried${undo?.[0] === undefined ? "" : ` from ${undo[0]}`}`,
  "execution.compacted": () => "Compacted, which dropped its step values",
  "decision.recorded": ({ id, choice, alternatives, policy, overridden }) =>
    `Decision ${id} chose ${brief(choice)}${alternatives ? ` out of ${alternatives.length}` : ""}` +
    (overridden ? " (overridden)" : chosenBy(policy)),
  "decision.failed": ({ id, error }) => `Decision ${id} failed${labelled(" with", error)}`,
  "outcome.recorded": (event) =>
    `Outcome ${event.key} scored ${event.score}${event.decisionId === undefined ? "" : ` for ${event.decisionId}`}` +
    `, recorded by ${by(event.by)}`,
  "step.completed": ({ id, value }) => `Step ${id} completed${labelled(" with", value)}`,
  "step.retrying": ({ id, attempt, error, wakeAt }) =>
    `Step ${id} tries again at ${time(wakeAt)}, after attempt ${attempt} failed${labelled(" with", error)}`,
  "step.failed": ({ id, attempt, error }) => `Step ${id} failed on attempt ${attempt}${labelled(" with", error)}`,
  "sleep.started": ({ id, wakeAt }) => `Sleep ${id} lasts until ${time(wakeAt)}`,
  "sleep.ended": ({ id }) => `Sleep ${id} ended`,
  "signal.received": ({ name, payload, sender }) =>
    `Signal ${name} came from ${by(sender)}${labelled(" with", payload)}`,
  "wait.started": ({ name, wakeAt }) =>
    `Waiting for signal ${name}${wakeAt === undefined ? "" : ` until ${time(wakeAt)}`}`,
  "wait.answered": ({ id }) => `Wait ${id} took its signal`,
  "wait.expired": ({ id }) => `Wait ${id} timed out`,
  "child.started": ({ id, childId }) => `Child ${id} started as ${childId}`,
  "child.completed": ({ id, value }) => `Child ${id} completed${labelled(" with", value)}`,
  "child.failed": ({ id, error }) => `Child ${id} failed${labelled(" with", error)}`,
  "pin.read": ({ name, revision }) => `Pin ${name} was ${revision === 0 ? "empty" : `read at revision ${revision}`}`,
  "note.recorded": ({ name, value }) => `Note ${name}${labelled(":", value)}`,
};

/** One line for a timeline, with long values cut short. It holds users' text, so escape it where you show it. */
export function describeEvent(event: LoomEvent): string {
  const describe = DESCRIPTIONS[event.type] as ((event: LoomEvent) => string) | undefined;
  return describe?.(event) ?? event.type;
}
