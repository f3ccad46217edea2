import type { NewEvent } from "../../log/store.ts";
import type { EventFields, Turn } from "../events.ts";
import { type Entry, toEntry } from "../streams.ts";

/** An event that belongs to one `ctx` call. */
export type CallEntry = Entry & { readonly id: string; era?: Era };

/** Where an event stands among its execution's retries. One that no retry has touched has no era. */
export interface Era {
  readonly retries: number;
  /** Set for what came after a failure that was then undone. It counts only if the flow still asks for it. */
  readonly kept?: { readonly turns: ReadonlyMap<string, Turn>; readonly ids: ReadonlySet<string> };
}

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
  /** What the last failed attempt at each step left for the next. A retry does not undo it. */
  memos?: Map<string, unknown>;
  /** The era of what happens from here on. */
  era?: Era;
}

export function newHistory(started: Entry<"execution.started">): History {
  return { started, script: [] };
}

/** Takes the failures out of the script, as if those calls had not ended. */
function rewind(history: History, { undo = [], kept = [] }: EventFields["execution.failed"]): void {
  const retries = (history.era?.retries ?? 0) + 1;
  const undone = new Set(undo);
  const unfound = new Set(undo);
  const removed = new Set<Entry>();
  const ids = new Set(kept.flatMap((turn) => turn.calls.map(([id]) => id)));
  const era = { retries, kept: { turns: new Map(kept.map((turn) => [turn.after, turn])), ids } };
  for (const entry of history.script.toReversed()) {
    if (entry.type === "execution.forked") continue;
    if (unfound.size > 0) {
      entry.era = era;
      ids.add(entry.id);
    }
    if (
      entry.type === "step.retrying" ? undone.has(entry.id) : entry.type.endsWith(".failed") && unfound.delete(entry.id)
    )
      removed.add(entry);
  }
  history.script = history.script.filter((entry) => !removed.has(entry));
  history.era = { retries };
}

export function readHistory(events: readonly NewEvent[]): History {
  const history = newHistory(toEntry(events[0] as NewEvent));
  let failure: EventFields["execution.failed"] = {};
  for (const event of events.slice(1)) {
    const entry = toEntry(event);
    if (entry.type === "execution.failed") failure = entry;
    else if (entry.type === "execution.retried") rewind(history, entry.undo ? failure : {});
    else if (entry.type === "signal.received") {
      history.signals ??= new Map();
      history.signals.set(entry.key, entry);
    } else if (entry.type === "execution.forked" || ("id" in entry && entry.id !== undefined)) {
      history.script.push(history.era ? { ...(entry as CallEntry), era: history.era } : (entry as CallEntry));
      if ("memo" in entry) history.memos = (history.memos ?? new Map<string, unknown>()).set(entry.id, entry.memo);
      if (entry.type === "wait.answered") history.taken = (history.taken ?? new Set<string>()).add(entry.key);
    }
  }
  return history;
}
