import type { QueuedBatch, SignalQueue } from "./signal-queue.ts";

type Deliver = (batch: QueuedBatch) => Promise<boolean>;

const FIRST_RETRY_MS = 1_000;
const LONGEST_RETRY_MS = 60_000;
const TRIES_AFTER_CLOSE = 5;

/** Decides when the queue's batches are sent, and sends each until the host has answered. */
export class Delivery {
  /** How many batches the host has answered. */
  answered = 0;
  readonly #queue: SignalQueue;
  readonly #deliver: Deliver;
  readonly #inFlight = new Map<QueuedBatch, Promise<unknown>>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #dueAt = Infinity;
  #failures = 0;
  #triesLeft = Infinity;

  constructor(queue: SignalQueue, deliver: Deliver) {
    this.#queue = queue;
    this.#deliver = deliver;
  }

  /** Sends within `ms`, unless the host is being given time to recover. */
  soon(ms: number): void {
    if (this.#failures === 0) this.#schedule(ms, () => this.flush());
  }

  /** Waits for what is under way first, so that a later rating cannot overtake an earlier one. */
  async flush(): Promise<boolean> {
    while (this.#inFlight.size > 0) await Promise.all(this.#inFlight.values());
    return this.now();
  }

  /** Starts every request before it returns, because a page that is closing gets no further turn. */
  now(): Promise<boolean> {
    this.#queue.cut();
    return this.#transmit();
  }

  close(): Promise<boolean> {
    this.#triesLeft = TRIES_AFTER_CLOSE;
    return this.now();
  }

  async #transmit(): Promise<boolean> {
    const { batches } = this.#queue;
    clearTimeout(this.#timer);
    this.#dueAt = Infinity;
    const sent = [...batches];
    await Promise.all(sent.map((batch) => this.#inFlight.get(batch) ?? this.#attempt(batch)));
    if (!sent.some((batch) => batches.has(batch))) {
      const recovered = this.#failures > 0;
      this.#failures = 0;
      if (recovered && this.#queue.size > 0) this.soon(0);
      return true;
    }
    // Jitter keeps the pages that lost a host together from coming back together.
    const pause = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS) * (1 - Math.random() / 2);
    // A retry cuts no new batch, so signals go on merging for as long as the outage lasts.
    if (--this.#triesLeft > 0) this.#schedule(pause, () => this.#transmit());
    return false;
  }

  #attempt(batch: QueuedBatch): Promise<unknown> {
    const attempt = this.#deliver(batch).then((answered) => {
      this.#inFlight.delete(batch);
      if (!answered) return;
      this.#queue.batches.delete(batch);
      this.answered++;
    });
    this.#inFlight.set(batch, attempt);
    return attempt;
  }

  #schedule(ms: number, send: () => unknown): void {
    const dueAt = performance.now() + ms;
    if (dueAt >= this.#dueAt) return;
    clearTimeout(this.#timer);
    this.#dueAt = dueAt;
    this.#timer = setTimeout(send, ms);
  }
}
