import type { Message } from "../../log/execution-index.ts";
import type { EventStore, NewEvent } from "../../log/store.ts";
import { TurnoverMap } from "../../log/turnover-map.ts";
import { endExecution } from "../end-execution.ts";
import type { AnyFlow } from "../flow.ts";
import type { FlowRegistry } from "../flow-registry.ts";
import type { Ending } from "../lifecycle.ts";
import type { Pins } from "../pins.ts";
import type { Results } from "../results.ts";
import { idOf } from "../streams.ts";
import type { Execution } from "./execution.ts";
import { Intake, type IntakeHost, readMail } from "./intake.ts";
import { Lease } from "./lease.ts";
import { Poller } from "./poller.ts";
import { Reconciler } from "./reconciler.ts";
import type { Departure, Tenure } from "./tenure.ts";
import { timerMs } from "./waits.ts";

export interface WorkerOptions {
  readonly store: EventStore;
  readonly flows: FlowRegistry;
  readonly pins: Pins;
  readonly results: Results;
  readonly concurrency: number;
  readonly leaseMs: number;
  readonly onError: (error: unknown) => void;
}

/** Holds a lease, claims executions of the flows it knows, and brings them their mail. */
export class Worker implements IntakeHost {
  readonly store: EventStore;
  readonly pins: Pins;
  readonly lease: Lease;
  readonly #options: WorkerOptions;
  readonly #residents = new TurnoverMap<string, Execution>();
  readonly #intake: Intake;
  readonly #reconciler: Reconciler;
  readonly #poller: Poller;
  #unwatch: (() => void) | undefined;
  /** Executions that may wait in memory although the worker is full. */
  readonly #lodgers = new Set<Tenure>();
  #stopping: Promise<void> | undefined;
  #drain: { readonly seen: Set<string>; done(): void } | undefined;
  #onEmpty: (() => void) | undefined;

  constructor(options: WorkerOptions) {
    this.#options = options;
    this.store = options.store;
    this.pins = options.pins;
    this.lease = new Lease(options.store.executions, options.leaseMs);
    this.#intake = new Intake(this, this.#residents, options.flows, options.concurrency);
    this.#reconciler = new Reconciler(options.store.executions, this.lease.worker, this.#residents);
    this.#poller = new Poller(() => this.#poll(), options.store.executions.pollMs, options.onError);
  }

  async start(): Promise<void> {
    await this.lease.acquire(this.#options.onError);
    this.#unwatch = this.store.executions.watch(() => this.poke());
    this.poke();
  }

  poke(): void {
    this.#poller.poke();
  }

  resident(id: string): Execution | undefined {
    return this.#residents.get(id);
  }

  hasRoom(): boolean {
    return !this.#drain && this.#residents.size < this.#options.concurrency;
  }

  makeRoom(tenure: Tenure): boolean {
    if (this.#drain && !this.#intake.behind) return false;
    if (this.#lodgers.size + 1 <= this.#options.concurrency / 2) this.#lodgers.add(tenure);
    return this.#lodgers.has(tenure);
  }

  /** Runs a new execution before its start is committed, which spares a commit. Undefined without room. */
  launch(id: string, flow: AnyFlow, started: NewEvent): Execution | undefined {
    return this.#intake.launch(id, flow, started);
  }

  departed(execution: Execution, departure: Departure): void {
    const { id } = execution;
    if (this.#residents.get(id) === execution) this.#residents.delete(id);
    this.#lodgers.delete(execution.tenure);
    // An append with no events that was resent can conflict with itself, which leaves the execution in our name.
    if (departure.how === "lost") this.#reconciler.doubt();
    if (departure.how === "ended") this.#options.results.settle(id, departure.ending);
    if (departure.how === "store-failed") {
      this.#reconciler.rest(id, this.#options.leaseMs);
      this.#options.results.fail(id, departure.error);
      this.#options.onError(departure.error);
    }
    if (this.#intake.behind || this.#drain) this.poke();
    if (this.#residents.size === 0) this.#onEmpty?.();
  }

  /** Works until nothing is due or `ms` have passed, then stops. Returns how many executions it took up. */
  async drain(ms: number): Promise<number> {
    const seen = new Set<string>();
    let deadline: NodeJS.Timeout | undefined;
    const ended = new Promise<void>((done) => {
      this.#drain = { seen, done };
      deadline = setTimeout(done, timerMs(ms));
    });
    try {
      await this.start();
      await ended;
    } finally {
      clearTimeout(deadline);
      await this.stop(0);
    }
    return seen.size;
  }

  stop(graceMs: number): Promise<void> {
    this.#stopping ??= this.#stop(graceMs);
    return this.#stopping;
  }

  async #stop(graceMs: number): Promise<void> {
    this.#intake.close();
    this.#drain?.done();
    this.#unwatch?.();
    for (const execution of this.#residents.values()) execution.tenure.leave();
    const overdue = setTimeout(() => {
      for (const execution of this.#residents.values()) execution.tenure.evict();
    }, timerMs(graceMs));
    if (this.#residents.size > 0) {
      await new Promise<void>((resolve) => {
        this.#onEmpty = resolve;
      });
    }
    clearTimeout(overdue);
    await this.#poller.stop();
    await this.lease.surrender();
  }

  async #poll(): Promise<void> {
    try {
      await this.#reconciler.releaseStrays();
      await this.#claim();
      await this.#deliverMail();
      await this.#reconciler.audit();
    } catch (error) {
      this.#reconciler.doubt();
      throw error;
    }
  }

  async #deliverMail(): Promise<void> {
    if (this.#residents.size === 0) return;
    const streams = await this.store.executions.withMail(this.lease.worker);
    if (streams.length === 0) return;
    const mail = await readMail(this.store, streams);
    await Promise.all([...mail].map(([stream, messages]) => this.deliver(idOf(stream), messages)));
  }

  async deliver(id: string, messages: readonly Message[]): Promise<void> {
    const cancel = messages.find((message) => message.type === "cancel");
    if (cancel) await this.cancel(id, { type: "execution.cancelled", at: this.store.now(), data: cancel.data });
    else this.#residents.get(id)?.receive(messages);
  }

  /** Aborts the execution's steps if it runs here, and records the cancellation. */
  cancel(id: string, ending: Ending): Promise<boolean> {
    this.#residents.get(id)?.tenure.abandon({ how: "cancelled" });
    return this.end(id, ending);
  }

  async end(id: string, ending: Ending): Promise<boolean> {
    try {
      const ended = await endExecution(this.store, id, ending);
      if (ended) this.#options.results.settle(id, ending);
      return ended;
    } catch (error) {
      this.#reconciler.doubt();
      throw error;
    }
  }

  async #claim(): Promise<void> {
    const wasEmpty = this.#residents.size === 0;
    const wasFull = this.#intake.room <= 0;
    const claimed = await this.#intake.claim();
    const { behind } = this.#intake;
    if (wasFull) for (const { tenure } of this.#residents.values()) tenure.reconsider();
    else if (this.#drain && !behind) for (const tenure of this.#lodgers) tenure.reconsider();
    for (const id of claimed) this.#drain?.seen.add(id);
    if (claimed.length === 0 && wasEmpty) this.#drain?.done();
    if (claimed.length > 0 && (behind || this.#drain)) this.poke();
  }
}
