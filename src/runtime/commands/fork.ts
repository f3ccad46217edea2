import { isDeepStrictEqual } from "node:util";
import type { NewEvent } from "../../log/store.ts";
import { authorize } from "../access.ts";
import type { ForkOptions } from "../api.ts";
import { newExecutionId, newSeed } from "../chance.ts";
import { decode } from "../codec.ts";
import { ExecutionConflictError, InvalidInputError } from "../errors.ts";
import type { Overrides } from "../events.ts";
import { enqueue, type Started, signalMessage } from "../lifecycle.ts";
import { checkName, show } from "../limits.ts";
import { choiceProblem } from "../propensity.ts";
import { readHistory } from "../replay/history.ts";
import { type Entry, newEvent, summarize, toEntry } from "../streams.ts";
import { checkNotCompacted } from "./compact.ts";
import { openExecution, type Runtime } from "./runtime.ts";
import { checkOverride } from "./start.ts";

/** Where the first overridden decision stands. After a retry an id may have several records, and the last counts. */
function forkPoint(id: string, entries: readonly Entry[], override: Overrides): number {
  const isDecision = (entry: Entry): entry is Entry<"decision.recorded" | "decision.failed"> =>
    entry.type.startsWith("decision.");
  const all = entries.filter(isDecision);
  const latest = new Map(all.map((entry) => [entry.id, entry]));
  const decisions = all.filter((entry) => latest.get(entry.id) === entry);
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
  return entries.indexOf(decision);
}

/** What the flow had been given when it came to the first overridden decision. */
function sharedHistory(id: string, events: readonly NewEvent[], override: Overrides): NewEvent[] {
  const entries = events.map((event) => toEntry(event));
  const before = events.slice(0, forkPoint(id, entries, override));
  const { script, taken } = readHistory(before);
  // A child reports to one parent, so the fork starts its own in place of one that was still running.
  const running = new Map<string, string>();
  for (const entry of script) {
    if (entry.type === "child.started") running.set(entry.id, entry.childId);
    else if (entry.type === "child.completed" || entry.type === "child.failed") running.delete(entry.id);
  }
  return before.filter((_, index) => {
    const entry = entries[index] as Entry;
    if (entry.type === "child.started") return running.get(entry.id) !== entry.childId;
    if (entry.type === "signal.received") return taken?.has(entry.key);
    if (entry.type === "outcome.recorded") return entry.id !== undefined;
    return entry.type !== "execution.started" && entry.type !== "execution.halted";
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
  const { type: _, at, parent: __, ...original } = toEntry<"execution.started">(events[0] as NewEvent);
  const started: Started = { ...original, override: { ...original.override, ...options.override } };
  const now = store.now();
  const copy = [
    newEvent("execution.started", at, started, "The override"),
    ...sharedHistory(from, events, options.override),
    newEvent("execution.forked", now, { from, seed: newSeed() }),
  ];
  // The signals that it shares pass through its inbox, so that their keys count as used there too.
  const send = copy
    .filter(({ type }) => type === "signal.received")
    .map(({ data }) => signalMessage(id, decode(data), data));
  const effects = { send, take: send.map(({ key }) => key) };
  if ((await store.append(enqueue(id, started, copy, now, effects))) === "appended") return { id };

  const existing = await openExecution(runtime, id, "read", options, {
    types: ["execution.started", "execution.forked"],
  });
  const [theirs, ours] = [existing.events, copy].map((list) => decode<Started>((list[0] as NewEvent).data).override);
  const same =
    toEntry<"execution.forked">(existing.events.at(-1) as NewEvent).from === from && isDeepStrictEqual(theirs, ours);
  if (!same) throw new ExecutionConflictError(id, "and is not this fork");
  return { id };
}
