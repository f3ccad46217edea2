import type { NewEvent } from "../../log/store.ts";
import type { EventFields } from "../events.ts";
import { type Entry, toEntry } from "../streams.ts";

/** An event that belongs to one `ctx` call. */
export type CallEntry = Entry & { readonly id: string };

export type Signal = EventFields["signal.received"];

/** An execution's events, arranged for replay. */
export interface History {
  readonly started: Entry<"execution.started">;
  /** What the flow must ask for, in the order in which it got it. */
  script: (CallEntry | Entry<"execution.forked">)[];
  /** Signals by key. */
  signals?: Map<string, Signal>;
  /** The keys of the signals that a wait has taken. */
  taken?: Set<string>;
  /** What was recorded after a failure that was then retried. It is handed out again on request. */
  spare?: Map<string, CallEntry[]>;
  /** How often each call was undone, after which it is a new call under its old id. */
  undone?: Map<string, number>;
}

export function newHistory(started: Entry<"execution.started">): History {
  return { started, script: [] };
}

/** Cuts the script back to just before the failure, as if that call had not ended. */
function rewind(history: History, [failure, ...consequences]: readonly string[]): void {
  const { script } = history;
  const spare = history.spare ?? new Map<string, CallEntry[]>();
  const undone = history.undone ?? new Map<string, number>();
  const cut = script.findLastIndex((entry) => "id" in entry && entry.id === failure && entry.type.endsWith(".failed"));
  const dropped = new Set(consequences);
  for (const entry of cut < 0 ? [] : script.splice(cut).slice(1)) {
    // A fork's seed must outlive the cut. Other failures get another chance too.
    if (entry.type === "execution.forked") script.push(entry);
    else if (!dropped.has(entry.id) && !/^(step|decision)\.(failed|retrying)$/.test(entry.type)) {
      spare.set(entry.id, [...(spare.get(entry.id) ?? []), entry]);
    }
  }
  for (const id of dropped) undone.set(id, (undone.get(id) ?? 0) + 1);
  history.script = script.filter((entry) => entry.type !== "step.retrying" || entry.id !== failure);
  history.spare = spare;
  history.undone = undone;
}

export function readHistory(events: readonly NewEvent[]): History {
  const history = newHistory(toEntry(events[0] as NewEvent));
  for (const event of events.slice(1)) {
    const entry = toEntry(event);
    if (entry.type === "execution.retried") rewind(history, entry.undo ?? []);
    else if (entry.type === "signal.received") {
      history.signals ??= new Map();
      history.signals.set(entry.key, entry);
    } else if (entry.type === "call.reused") {
      for (const earlier of takeSpare(history, entry.id) ?? []) history.script.push({ ...earlier, at: entry.at });
    } else if (entry.type === "execution.forked" || ("id" in entry && entry.id !== undefined)) {
      history.script.push(entry as CallEntry);
      if (entry.type === "wait.answered") history.taken = (history.taken ?? new Set<string>()).add(entry.key);
    }
  }
  return history;
}

export function takeSpare(history: History, id: string): CallEntry[] | undefined {
  const entries = history.spare?.get(id);
  history.spare?.delete(id);
  return entries;
}
