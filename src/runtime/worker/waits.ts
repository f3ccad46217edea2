import type { NewEvent } from "../../log/store.ts";
import type { Signal } from "../replay/history.ts";
import type { Interest } from "../replay/interest.ts";

/** Node fires a longer timer at once. */
export const MAX_TIMER_MS: number = 2 ** 31 - 1;

export interface Listener {
  readonly name: string;
  /** The turn in which the flow began to wait. */
  readonly turn: number;
  readonly interest: Interest;
  readonly expiresAt: number | undefined;
  answer(signal: Signal): void;
  expire(): void;
}

interface Timer {
  readonly at: number;
  fire(): void;
}

/**
 * An execution's durable waits. They end one at a time, in the order in which they came due, so a race
 * has the same winner whether a worker was watching or came back a week later.
 */
export class Waits {
  /** Earliest first. */
  readonly #timers: Timer[] = [];
  readonly #listeners = new Map<Listener, Timer | undefined>();
  readonly #unclaimed = new Map<string, Signal[]>();
  readonly #children = new Map<string, (ending: NewEvent) => void>();

  get size(): number {
    return this.#timers.length + this.#listeners.size + this.#children.size;
  }

  get nextAt(): number | undefined {
    return this.#timers[0]?.at;
  }

  at(at: number, fire: () => void): Timer {
    const timer = { at, fire };
    this.#timers.splice(this.#timers.findLastIndex((other) => other.at <= at) + 1, 0, timer);
    return timer;
  }

  listen(listener: Listener): void {
    const expire = (): void => {
      this.#listeners.delete(listener);
      listener.expire();
    };
    this.#listeners.set(listener, listener.expiresAt === undefined ? undefined : this.at(listener.expiresAt, expire));
  }

  offer(signal: Signal): void {
    const queue = this.#unclaimed.get(signal.name);
    if (queue) queue.push(signal);
    else this.#unclaimed.set(signal.name, [signal]);
  }

  expectChild(childId: string, ended: (ending: NewEvent) => void): void {
    this.#children.set(childId, ended);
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
    const match = this.#unclaimed.size > 0 ? this.#earliestMatch() : undefined;
    const timer = this.#timers[0];
    if (timer && timer.at <= now && !(match && match.signal.sentAt <= timer.at)) {
      this.#timers.shift();
      timer.fire();
      return true;
    }
    if (!match) return false;
    const { listener, signal } = match;
    listener.interest.winRaces();
    if (listener.interest.lapsed) return true;
    const queue = this.#unclaimed.get(signal.name) as Signal[];
    const timeout = this.#listeners.get(listener);
    if (timeout) this.#timers.splice(this.#timers.indexOf(timeout), 1);
    this.#listeners.delete(listener);
    queue.shift();
    if (queue.length === 0) this.#unclaimed.delete(signal.name);
    listener.answer(signal);
    return true;
  }

  /** Of several waits for one name, the latest to begin is served, since an older one may be a race's loser. */
  #earliestMatch(): { listener: Listener; signal: Signal } | undefined {
    let best: { listener: Listener; signal: Signal } | undefined;
    for (const listener of this.#listeners.keys()) {
      const signal = this.#unclaimed.get(listener.name)?.[0];
      if (!signal || listener.interest.lapsed) continue;
      const better =
        signal === best?.signal ? listener.turn > best.listener.turn : !best || signal.sentAt < best.signal.sentAt;
      if (better) best = { listener, signal };
    }
    return best;
  }
}
