import {
  type ExposureSignal,
  MAX_SIGNALS_PER_BATCH,
  SIGNAL_VERSION,
  type Signal,
  type SignalBatch,
  type View,
} from "../signals/signal.ts";

/**
 * A browser carries at most 64 KiB past the end of a page. This many signals of the greatest length
 * stay below that, so all that is queued can always leave.
 */
const CAPACITY = 288;
/** Ratings and outcomes say the most, so the last places are theirs. */
const RESERVED = 32;
/** A batch's envelope is as long as this many signals. */
const ENVELOPE = 2;

export interface QueuedBatch extends SignalBatch {
  signals: Signal[];
}

export function isVerdict({ kind }: Signal): boolean {
  return kind === "feedback" || kind === "outcome";
}

/** Equal for two signals when the later one replaces the earlier, or adds to it. */
function topicOf(signal: Signal): string {
  const { kind, node, name, action } = signal as Partial<Record<"kind" | "node" | "name" | "action", string>>;
  return [kind, node, name, action].join();
}

/**
 * Signals that the host has not acknowledged. Batches may arrive in any order, and the host counts
 * nothing about a node before its exposure, so that exposure goes into every batch that names the node.
 */
export class SignalQueue {
  /** Cut and not yet acknowledged. */
  readonly batches: Set<QueuedBatch> = new Set();
  readonly #groups = new Map<string, Signal[]>();
  readonly #view: View;
  readonly #prefix = crypto.getRandomValues(new BigUint64Array(1))[0]?.toString(36);
  #cuts = 0;

  constructor({ experienceId, versionHash }: View) {
    this.#view = { experienceId, versionHash };
  }

  get size(): number {
    let size = 0;
    for (const group of this.#groups.values()) size += group.length;
    for (const batch of this.batches) size += batch.signals.length + ENVELOPE;
    return size;
  }

  /** False when there is no room. */
  add(signal: Signal, exposure: ExposureSignal | undefined): boolean {
    const topic = topicOf(signal);
    const differs = (other: Signal): boolean => topicOf(other) !== topic;
    const key = "node" in signal ? `${signal.node}` : topic;
    const before = this.#groups.get(key) ?? [];
    const earlier = before.find((other) => !differs(other));
    const merged =
      earlier && "count" in earlier && "count" in signal ? { ...signal, count: earlier.count + signal.count } : signal;
    const group = [...(before.length || !exposure ? before : [exposure]).filter(differs), merged];
    const growth = group.length - before.length;
    if (growth > 0 && this.size + growth > CAPACITY - (isVerdict(signal) ? 0 : RESERVED)) return false;
    this.#groups.set(key, group);
    if (isVerdict(signal)) {
      // Otherwise an old rating that is sent again could land after this one, and win.
      for (const batch of this.batches) {
        batch.signals = batch.signals.filter(differs);
        if (batch.signals.length === 0) this.batches.delete(batch);
      }
    }
    return true;
  }

  /** Moves what is waiting into batches. */
  cut(): void {
    let batch: QueuedBatch | undefined;
    for (const group of this.#groups.values()) {
      if (!batch || batch.signals.length + group.length > MAX_SIGNALS_PER_BATCH) {
        batch = { v: SIGNAL_VERSION, batchId: `${this.#prefix}-${++this.#cuts}`, view: this.#view, signals: [] };
        this.batches.add(batch);
      }
      batch.signals.push(...group);
    }
    this.#groups.clear();
  }
}
