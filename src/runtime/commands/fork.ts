import { isDeepStrictEqual } from "node:util";
import type { NewEvent } from "../../log/store.ts";
import { authorize } from "../access.ts";
import type { ForkOptions } from "../api.ts";
import { newExecutionId, newSeed } from "../chance.ts";
import { decode } from "../codec.ts";
import { ExecutionConflictError, InvalidInputError } from "../errors.ts";
import type { Overrides } from "../events.ts";
import { enqueue, type Started } from "../lifecycle.ts";
import { checkName, show } from "../limits.ts";
import { choiceProblem } from "../propensity.ts";
import { type History, readHistory } from "../replay/history.ts";
import { type Entry, newEvent, summarize, toEntry } from "../streams.ts";
import { checkNotCompacted } from "./compact.ts";
import { openExecution, type Runtime } from "./runtime.ts";
import { checkOverride } from "./start.ts";

function toEvent({ type, at, ...fields }: Entry): NewEvent {
  return newEvent(type, at, fields);
}

/** What the flow had been given when it came to the first overridden decision. */
function sharedHistory(id: string, { script, signals }: History, override: Overrides): Entry[] {
  const isDecision = (entry: Entry): entry is Entry<"decision.recorded" | "decision.failed"> =>
    entry.type.startsWith("decision.");
  const decisions = script.filter(isDecision);
  const decision = decisions.find((entry) => Object.hasOwn(override, entry.id));
  if (!decision) {
    const made = show(decisions.map((entry) => entry.id));
    throw new InvalidInputError(
      `The override names ${show(Object.keys(override))}, but execution "${id}" decided ${made}. Name one of those.`,
    );
  }
  const problem =
    decision.type === "decision.recorded" &&
    choiceProblem(override[decision.id], decision.alternatives, undefined, undefined);
  if (problem) throw new InvalidInputError(`Decision "${decision.id}" cannot be overridden: ${problem}.`);
  const before = script.slice(0, script.indexOf(decision));
  const endedChildren = new Set(
    before.flatMap((entry) => (entry.type === "child.completed" || entry.type === "child.failed" ? entry.id : [])),
  );
  return before.flatMap((entry): Entry[] => {
    // A child reports to one parent, so the fork starts its own in place of one that was still running.
    if (entry.type === "child.started" && !endedChildren.has(entry.id)) return [];
    return entry.type === "wait.answered" ? [signals?.get(entry.key) as Entry, entry] : [entry];
  });
}

export async function fork(runtime: Runtime, from: string, options: ForkOptions): Promise<{ id: string }> {
  const { store, access } = runtime;
  checkOverride(options?.override);
  const { id = newExecutionId() } = options;
  checkName("An execution's id", id);
  const { row, events, principal } = await openExecution(runtime, from, "read", options);
  // A fork repeats effects in the owner's name, which reading alone does not entitle anyone to.
  authorize(access, "cancel", principal, summarize(row));
  checkNotCompacted(from, events, "forked");
  const history = readHistory(events);
  const { type: _, at, parent: __, ...original } = history.started;
  const started: Started = { ...original, override: { ...original.override, ...options.override } };
  const now = store.now();
  const copy = [
    newEvent("execution.started", at, started, "The override"),
    ...sharedHistory(from, history, options.override).map(toEvent),
    newEvent("execution.forked", now, { from, seed: newSeed() }),
  ];
  if ((await store.append(enqueue(id, started, copy, now))) === "appended") return { id };

  const existing = await openExecution(runtime, id, "read", options, {
    types: ["execution.started", "execution.forked"],
  });
  const [theirs, ours] = [existing.events, copy].map((list) => decode<Started>((list[0] as NewEvent).data).override);
  const same =
    toEntry<"execution.forked">(existing.events.at(-1) as NewEvent).from === from && isDeepStrictEqual(theirs, ours);
  if (!same) throw new ExecutionConflictError(id, "and is not this fork");
  return { id };
}
