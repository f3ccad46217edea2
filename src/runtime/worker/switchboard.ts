import type { Signal } from "../replay/history.ts";
import type { Interest } from "../replay/interest.ts";
import { Agenda, Queue } from "./queues.ts";

export interface Listener {
  readonly name: string;
  /** The turn in which the flow began to wait. */
  readonly turn: number;
  readonly interest: Interest;
  readonly expiresAt: number | undefined;
  answer(signal: Signal): void;
  expire(): void;
}

export interface Match {
  readonly listener: Listener;
  readonly signal: Signal;
}

/** The signals and waits of one name. */
interface Line {
  readonly signals: Queue<Signal>;
  /** Oldest turn first. */
  readonly turns: { readonly turn: number; readonly listeners: Set<Listener> }[];
  /** The signal under which it stands among the ringing lines. */
  listed: Signal | undefined;
}

/** Of several waits for one name, the latest to begin is served, since an older one may be a race's loser. */
function nextInLine({ turns }: Line): Listener | undefined {
  while (turns.at(-1)?.listeners.size === 0) turns.pop();
  for (let i = turns.length - 1; i >= 0; i--) {
    for (const listener of turns[i]?.listeners ?? []) if (!listener.interest.lapsed) return listener;
  }
  return undefined;
}

/** Pairs an execution's signals with its waits. */
export class Switchboard {
  readonly #open = new Map<Listener, Set<Listener>>();
  readonly #lines = new Map<string, Line>();
  /** The lines that had both a signal and a wait when last looked at, by the time of that signal. */
  readonly #ringing = new Agenda<Line>();

  get size(): number {
    return this.#open.size;
  }

  listen(listener: Listener): void {
    const line = this.#line(listener.name);
    const latest = line.turns.at(-1);
    const listeners = latest?.turn === listener.turn ? latest.listeners : new Set<Listener>();
    if (listeners !== latest?.listeners) line.turns.push({ turn: listener.turn, listeners });
    this.#open.set(listener, listeners.add(listener));
    this.#list(line);
  }

  offer(signal: Signal): void {
    const line = this.#line(signal.name);
    line.signals.push(signal);
    this.#list(line);
  }

  isOpen(listener: Listener): boolean {
    return this.#open.has(listener);
  }

  close(listener: Listener): void {
    this.#open.get(listener)?.delete(listener);
    this.#open.delete(listener);
  }

  /** The oldest signal that some wait wants. Both stay here until `connect`. */
  peek(): Match | undefined {
    const passed: Line[] = [];
    let match: Match | undefined;
    for (let line = this.#ringing.first; line; line = this.#ringing.first) {
      const signal = line.signals.first;
      const current = signal === line.listed;
      const listener = current && nextInLine(line);
      if (listener && signal) {
        match = { listener, signal };
        break;
      }
      this.#ringing.shift();
      line.listed = undefined;
      // A wait that lost a race may be awaited again, so its line is looked at each time.
      if (current) passed.push(line);
      else this.#list(line);
    }
    for (const line of passed) this.#list(line);
    return match;
  }

  connect({ listener, signal }: Match): void {
    this.close(listener);
    this.#line(signal.name).signals.shift();
    listener.answer(signal);
  }

  #line(name: string): Line {
    const line = this.#lines.get(name) ?? { signals: new Queue(), turns: [], listed: undefined };
    this.#lines.set(name, line);
    return line;
  }

  #list(line: Line): void {
    const signal = line.signals.first;
    if (line.listed || !signal || line.turns.length === 0) return;
    line.listed = signal;
    this.#ringing.add(signal.sentAt, line);
  }
}
