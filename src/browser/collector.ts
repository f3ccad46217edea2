import {
  dwellBucket,
  ENGAGED_BUCKET,
  isToken,
  MAX_COUNT,
  type Rating,
  type Signal,
  type View,
} from "../signals/signal.ts";
import { Delivery } from "./delivery.ts";
import { isVerdict, SignalQueue } from "./signal-queue.ts";
import { deliver, postTo, type Send } from "./transport.ts";

export type CollectorOptions = {
  /** The view that the host gave this page. */
  readonly view: View;
  /** How long signals gather before they are sent. Default 5,000. */
  readonly flushMs?: number;
  /** Hears why a signal or batch was dropped, once for each reason. Default `console.warn`. */
  readonly onDrop?: (reason: string) => void;
} & (
  | { readonly endpoint: string | URL; readonly headers?: Readonly<Record<string, string>>; readonly send?: undefined }
  | { readonly send: Send; readonly endpoint?: undefined; readonly headers?: undefined }
);

export interface NodeOptions {
  /** The node is a placeholder, and its id an alias. */
  readonly restricted?: boolean;
}

interface Tracked {
  readonly about: { readonly node: string; readonly restricted?: true };
  exposed?: boolean;
  click: number;
  expand: number;
  dwellMs: number;
  dwellSent?: boolean;
}

/** Twice what the host counts for one viewer. It bounds the memory of an endless feed. */
const MAX_NODES = 128;
const VERDICT_DELAY_MS = 300;
const LAST_BUCKET = 3;

/**
 * Gathers one viewer's reactions to one view, and delivers them. It never throws into the page: what
 * it cannot use goes to `onDrop`, where it would otherwise have spoiled its whole batch.
 *
 * @example
 * const collector = new SignalCollector({ view, endpoint: "/signals" });
 * observe(document.body, collector);
 * approve.onclick = () => collector.outcome("task-approved");
 */
export class SignalCollector {
  readonly #nodes = new Map<string, Tracked>();
  readonly #open = new AbortController();
  readonly #queue: SignalQueue;
  readonly #delivery: Delivery;
  readonly #flushMs: number;
  readonly #drop: (reason: string) => void;

  constructor({ view, endpoint, headers, send, flushMs = 5_000, onDrop }: CollectorOptions) {
    const told = new Set<string>();
    this.#drop = (reason: string): void => {
      if (told.has(reason) || told.size >= MAX_NODES) return;
      told.add(reason);
      (onDrop ?? console.warn)(`Loom: ${reason}.`);
    };
    this.#flushMs = flushMs;
    this.#queue = new SignalQueue(view ?? {});
    const transport = send ?? postTo(endpoint, headers);
    this.#delivery = new Delivery(this.#queue, (batch) => deliver(transport, batch, this.#drop));
    if (!isToken(view?.experienceId) || !isToken(view.versionHash) || !(send || endpoint)) {
      this.#drop("a collector needs the host's view, and an endpoint or send, so this one is off");
      this.#open.abort();
    }
    if (typeof document === "undefined") return;
    const options = { signal: this.#open.signal };
    // A phone may discard a hidden page with no further event. A short dwell waits, as it may yet grow.
    document.addEventListener("visibilitychange", () => document.hidden && this.#leave(ENGAGED_BUCKET), options);
    addEventListener("pagehide", ({ persisted }) => this.#leave(persisted ? ENGAGED_BUCKET : 0), options);
    addEventListener("online", () => this.flush(), options);
  }

  /** The viewer saw the node. Any other signal about a node says that too. */
  exposure(node: string, options?: NodeOptions): void {
    this.#track(node, options);
  }

  click(node: string, options?: NodeOptions): void {
    this.#count(node, "click", options);
  }

  expand(node: string, options?: NodeOptions): void {
    this.#count(node, "expand", options);
  }

  /** Adds to the time that the node was in view. Only the total's bucket is sent, and only once. */
  dwell(node: string, ms: number, options?: NodeOptions): void {
    const tracked = this.#track(node, options);
    if (!tracked || !(ms > 0)) return;
    tracked.dwellMs += ms;
    this.#reportDwell(tracked, LAST_BUCKET);
  }

  /** Rates the view from 1 to 5, or one node of it. The latest rating counts. */
  feedback(rating: number, node?: string, options?: NodeOptions): void {
    const signal = { kind: "feedback", rating: rating as Rating } as const;
    if (![1, 2, 3, 4, 5].includes(rating)) this.#drop("a rating must be a whole number from 1 to 5");
    else if (node === undefined) this.#add(signal);
    else {
      const about = this.#track(node, options)?.about;
      if (about) this.#add({ ...signal, ...about }, about);
    }
  }

  /** Reports an outcome under a name that the host has registered. */
  outcome(name: string, success: boolean = true): void {
    if (typeof success !== "boolean") this.#drop("an outcome's success must be true or false");
    else if (this.#isName(name)) this.#add({ kind: "outcome", name, success });
  }

  /** Sends what has gathered. False means that some of it is still queued, and will be tried again. */
  flush(): Promise<boolean> {
    return this.#delivery.flush();
  }

  /** Ends the view, as leaving the page does. Later signals are ignored. */
  close(): Promise<boolean> {
    for (const tracked of this.#nodes.values()) this.#reportDwell(tracked, 0);
    this.#open.abort();
    return this.#delivery.close();
  }

  #leave(leastBucket: number): void {
    for (const tracked of this.#nodes.values()) this.#reportDwell(tracked, leastBucket);
    this.#delivery.now();
  }

  #isName(name: string): boolean {
    if (isToken(name)) return true;
    this.#drop(`"${String(name)}" must be 1 to 128 letters, digits or _ . : -`);
    return false;
  }

  #track(node: string, { restricted }: NodeOptions = {}): Tracked | undefined {
    let tracked = this.#nodes.get(node);
    if (!tracked) {
      if (!this.#isName(node)) return;
      if (this.#nodes.size >= MAX_NODES) return void this.#drop(`a view reports at most ${MAX_NODES} nodes`);
      tracked = { about: restricted ? { node, restricted: true } : { node }, click: 0, expand: 0, dwellMs: 0 };
      this.#nodes.set(node, tracked);
    }
    tracked.exposed ||= this.#add({ kind: "exposure", ...tracked.about }, tracked.about);
    return tracked;
  }

  #count(node: string, action: "click" | "expand", options: NodeOptions | undefined): void {
    const tracked = this.#track(node, options);
    if (!tracked || tracked[action] >= MAX_COUNT) return;
    const { about } = tracked;
    // A second click changes no reward, so it waits for a batch that is leaving anyway.
    if (this.#add({ kind: "engagement", ...about, action, count: 1 }, about, tracked[action] === 0)) tracked[action]++;
  }

  #reportDwell(tracked: Tracked, leastBucket: number): void {
    const { about, dwellMs, dwellSent } = tracked;
    const bucket = dwellBucket(dwellMs);
    if (dwellSent || dwellMs === 0 || bucket < leastBucket) return;
    tracked.dwellSent = this.#add({ kind: "engagement", ...about, action: "dwell", bucket }, about);
  }

  #add(signal: Signal, about?: Tracked["about"], isNews: boolean = true): boolean {
    if (this.#open.signal.aborted) return false;
    const added = this.#queue.add(signal, about && { kind: "exposure", ...about });
    // The host takes 128 batches from a viewer. Slowing down as they are spent keeps some for the rating.
    const delay = this.#flushMs * (1 + this.#delivery.answered / 8);
    if (!added) this.#drop("the queue is full");
    // The page's own listeners may report as it leaves, after this collector's, and no timer runs then.
    else if (isVerdict(signal) && globalThis.document?.hidden) queueMicrotask(() => this.#delivery.now());
    else if (isNews) this.#delivery.soon(isVerdict(signal) ? Math.min(delay, VERDICT_DELAY_MS) : delay);
    return added;
  }
}
