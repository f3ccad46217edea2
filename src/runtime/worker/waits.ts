import type { NewEvent } from "../../log/store.ts";
import type { Signal } from "../replay/history.ts";
import { Agenda } from "./queues.ts";
import { type Listener, Switchboard } from "./switchboard.ts";

/** Node fires a longer timer at once. */
export const MAX_TIMER_MS: number = 2 ** 31 - 1;

/** The nearest delay that `setTimeout` takes as it is. */
export function timerMs(ms: number): number {
  return Math.min(Math.max(0, ms), MAX_TIMER_MS);
}

interface Timer {
  readonly at: number;
  /** The wait that it is the timeout of. */
  readonly listener?: Listener;
  fire(): void;
}

/**
 * An execution's durable waits. They end one at a time, in the order in which they came due, so a race
 * has the same winner whether a worker was watching or came back a week later.
 */
export class Waits {
  readonly #timers = new Agenda<Timer>();
  readonly #signals = new Switchboard();
  readonly #children = new Map<string, (ending: NewEvent) => void>();
  #mostChildren = 0;

  get any(): boolean {
    return this.#signals.size + this.#children.size > 0 || this.#nextTimer() !== undefined;
  }

  get listening(): boolean {
    return this.#signals.size > 0;
  }

  /** The most children that it has waited for at once, or 0 when none is left. */
  get brood(): number {
    return this.#children.size > 0 ? this.#mostChildren : 0;
  }

  get nextAt(): number | undefined {
    return this.#nextTimer()?.at;
  }

  at(at: number, fire: () => void, listener?: Listener): void {
    this.#timers.add(at, { at, fire, listener });
  }

  listen(listener: Listener): void {
    const expire = (): void => {
      this.#signals.close(listener);
      listener.expire();
    };
    this.#signals.listen(listener);
    if (listener.expiresAt !== undefined) this.at(listener.expiresAt, expire, listener);
  }

  offer(signal: Signal): void {
    this.#signals.offer(signal);
  }

  expectChild(childId: string, ended: (ending: NewEvent) => void): void {
    this.#children.set(childId, ended);
    this.#mostChildren = Math.max(this.#mostChildren, this.#children.size);
  }

  /** Queues a child's end. `taken` is called when that is recorded, or at once if nothing waits for it. */
  childEnded(childId: string, ending: NewEvent, taken?: () => void): void {
    const ended = this.#children.get(childId);
    this.#children.delete(childId);
    if (!ended) taken?.();
    else {
      this.at(ending.at, () => {
        taken?.();
        ended(ending);
      });
    }
  }

  /** Deals with the wait that came due first. False if none has. */
  endNext(now: number): boolean {
    const match = this.#signals.peek();
    const timer = this.#nextTimer();
    if (timer && timer.at <= now && !(match && match.signal.sentAt <= timer.at)) {
      this.#timers.shift();
      timer.fire();
      return true;
    }
    if (!match) return false;
    match.listener.interest.winRaces();
    if (!match.listener.interest.lapsed) this.#signals.connect(match);
    return true;
  }

  #nextTimer(): Timer | undefined {
    const timers = this.#timers;
    while (timers.first?.listener && !this.#signals.isOpen(timers.first.listener)) timers.shift();
    return timers.first;
  }
}
