import type { ExecutionRow, Message } from "../../log/execution-index.ts";
import type { EventStore, NewEvent, StreamSlice } from "../../log/store.ts";
import { endExecution } from "../end-execution.ts";
import { messageOf } from "../errors.ts";
import type { AnyFlow } from "../flow.ts";
import type { FlowRegistry } from "../flow-registry.ts";
import { type Ending, identityOf } from "../lifecycle.ts";
import { LIMITS } from "../limits.ts";
import type { PinCache } from "../pins.ts";
import { type History, newHistory, readHistory } from "../replay/history.ts";
import type { Results } from "../results.ts";
import { idOf, streamOf, toEntry } from "../streams.ts";
import { Execution, type ExecutionHost } from "./execution.ts";
import { Lease } from "./lease.ts";
import { Poller } from "./poller.ts";
import type { Departure, Tenure } from "./tenure.ts";
import { MAX_TIMER_MS } from "./waits.ts";

export interface WorkerOptions {
  readonly store: EventStore;
  readonly flows: FlowRegistry;
  readonly pins: PinCache;
  readonly results: Results;
  readonly concurrency: number;
  readonly leaseMs: number;
  readonly onError: (error: unknown) => void;
}

/** Few enough that other workers get their share of a backlog. */
const CLAIM_BATCH = 128;

/** From this many crashes on, executions take turns in a worker, so that only the one that kills it is blamed. */
const SUSPECT_CRASHES = LIMITS.crashes / 2;

/** How often to check that quiet executions are still ours. */
const AUDIT_MS = 1000;

function byStream(messages: readonly Message[]): Map<string, Message[]> {
  const groups = new Map<string, Message[]>();
  for (const message of messages) {
    if (!groups.get(message.stream)?.push(message)) groups.set(message.stream, [message]);
  }
  return groups;
}

/** Holds a lease, claims executions of the flows it knows, and brings them their mail. */
export class Worker implements ExecutionHost {
  readonly store: EventStore;
  readonly pins: PinCache;
  readonly lease: Lease;
  readonly #options: WorkerOptions;
  readonly #residents = new Map<string, Execution>();
  readonly #poller: Poller;
  #unwatch: (() => void) | undefined;
  /** Places kept for executions that are being claimed. */
  #reserved = 0;
  /** Whether there may be work that was left for want of room. */
  #behind = false;
  /** Whether a failure may have left executions in our name that we do not run. */
  #inDoubt = false;
  /** Executions whose commit failed, which are kept from being claimed again for now. */
  readonly #resting = new Set<string>();
  /** Executions that may wait in memory although the worker is full. */
  readonly #lodgers = new Set<Tenure>();
  /** The execution with many crashes that was taken up last, and how far it had come. */
  #suspect: { readonly execution: Execution; readonly tip: number } | undefined;
  #auditedAt = 0;
  #stopping: Promise<void> | undefined;
  #drain: { readonly seen: Set<string>; done(): void } | undefined;
  #onEmpty: (() => void) | undefined;

  constructor(options: WorkerOptions) {
    this.#options = options;
    this.store = options.store;
    this.pins = options.pins;
    this.lease = new Lease(options.store.executions, options.leaseMs);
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

  get #free(): number {
    return this.#stopping ? 0 : this.#options.concurrency - this.#residents.size - this.#reserved;
  }

  /** Whether a suspect runs here that has yet to record anything. */
  get #hasSuspect(): boolean {
    const { execution, tip } = this.#suspect ?? {};
    return execution !== undefined && this.#residents.get(execution.id) === execution && execution.journal.tip === tip;
  }

  hasRoom(): boolean {
    return !this.#drain && this.#residents.size < this.#options.concurrency;
  }

  makeRoom(tenure: Tenure): boolean {
    if (this.#drain && !this.#behind) return false;
    if (this.#lodgers.size + 1 <= this.#options.concurrency / 2) this.#lodgers.add(tenure);
    return this.#lodgers.has(tenure);
  }

  /** Runs a new execution before its start is committed, which spares a commit. Undefined without room. */
  launch(id: string, flow: AnyFlow, started: NewEvent): Execution | undefined {
    if (this.#free <= 0 || this.#behind || this.#residents.has(id)) return undefined;
    const history = newHistory(toEntry(started));
    const position = { tip: 0, epoch: 0, identity: identityOf(history.started), confirmedAt: 0 };
    const execution = new Execution(this, id, flow, history, position);
    execution.journal.add(started);
    this.#residents.set(id, execution);
    return execution;
  }

  departed(execution: Execution, departure: Departure): void {
    const { id } = execution;
    if (this.#residents.get(id) === execution) this.#residents.delete(id);
    this.#lodgers.delete(execution.tenure);
    // An append with no events that was resent can conflict with itself, which leaves the execution in our name.
    if (departure.how === "lost") this.#inDoubt = true;
    if (departure.how === "ended") this.#options.results.settle(id, departure.ending);
    if (departure.how === "store-failed") {
      this.#rest(id);
      this.#options.results.fail(id, departure.error);
      this.#options.onError(departure.error);
    }
    if (this.#behind || this.#drain) this.poke();
    if (this.#residents.size === 0) this.#onEmpty?.();
  }

  /** Freed at once, an execution would repeat at every poll a step whose result a full disk cannot keep. */
  #rest(id: string): void {
    this.#resting.add(id);
    const free = (): void => {
      this.#resting.delete(id);
      this.#inDoubt = true;
    };
    setTimeout(free, Math.min(this.#options.leaseMs, MAX_TIMER_MS)).unref();
  }

  /** Works until nothing is due or `ms` have passed, then stops. Returns how many executions it took up. */
  async drain(ms: number): Promise<number> {
    const seen = new Set<string>();
    let deadline: NodeJS.Timeout | undefined;
    const ended = new Promise<void>((done) => {
      this.#drain = { seen, done };
      deadline = setTimeout(done, Math.min(ms, MAX_TIMER_MS));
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
    this.#drain?.done();
    this.#unwatch?.();
    for (const execution of this.#residents.values()) execution.tenure.leave();
    const overdue = setTimeout(
      () => {
        for (const execution of this.#residents.values()) execution.tenure.evict();
      },
      Math.min(graceMs, MAX_TIMER_MS),
    );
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
      if (this.#inDoubt) await this.#releaseStrays();
      await this.#claim();
      await this.#deliverMail();
      await this.#audit();
    } catch (error) {
      this.#inDoubt = true;
      throw error;
    }
  }

  async #releaseStrays(): Promise<void> {
    const { executions } = this.store;
    this.#inDoubt = false;
    const owned = await executions.list({ owner: this.lease.worker, limit: Number.MAX_SAFE_INTEGER });
    const isStray = (id: string): boolean => !this.#residents.has(id) && !this.#resting.has(id);
    const strays = owned.map((row) => row.stream).filter((stream) => isStray(idOf(stream)));
    if (strays.length > 0) await executions.release(this.lease.worker, strays);
  }

  /** Stops the steps of executions that were cancelled or taken over while this process stalled. */
  async #audit(): Promise<void> {
    const now = performance.now();
    if (now < this.#auditedAt + AUDIT_MS) return;
    this.#auditedAt = now;
    const isQuiet = ({ tenure }: Execution): boolean => tenure.unconfirmedSince(now - AUDIT_MS);
    const quiet = new Map([...this.#residents].filter(([, execution]) => isQuiet(execution)));
    if (quiet.size === 0) return;
    const rows = await this.store.executions.list({ streams: [...quiet.keys()].map(streamOf), limit: quiet.size });
    for (const { stream, owner, status } of rows) {
      const execution = quiet.get(idOf(stream)) as Execution;
      if (owner !== this.lease.worker && isQuiet(execution))
        execution.tenure.abandon({ how: status === "cancelled" ? "cancelled" : "lost" });
    }
  }

  async #deliverMail(): Promise<void> {
    if (this.#residents.size === 0) return;
    const streams = await this.store.executions.withMail(this.lease.worker);
    if (streams.length === 0) return;
    const mail = byStream(await this.store.executions.inbox(streams));
    await Promise.all([...mail].map(([stream, messages]) => this.#deliver(idOf(stream), messages)));
  }

  async #deliver(id: string, messages: readonly Message[]): Promise<void> {
    const cancel = messages.find((message) => message.type === "cancel");
    if (cancel) await this.cancel(id, { type: "execution.cancelled", at: this.store.now(), data: cancel.data });
    else this.#residents.get(id)?.receive(messages);
  }

  /** Aborts the execution's steps if it runs here, and records the cancellation. */
  cancel(id: string, ending: Ending): Promise<boolean> {
    this.#residents.get(id)?.tenure.abandon({ how: "cancelled" });
    return this.#end(id, ending);
  }

  async #end(id: string, ending: Ending): Promise<boolean> {
    try {
      const ended = await endExecution(this.store, id, ending);
      if (ended) this.#options.results.settle(id, ending);
      return ended;
    } catch (error) {
      this.#inDoubt = true;
      throw error;
    }
  }

  async #claim(): Promise<void> {
    const limit = Math.min(this.#free, CLAIM_BATCH);
    const flows = this.#options.flows.all;
    if (limit <= 0) {
      this.#behind = true;
      for (const { tenure } of this.#residents.values()) tenure.reconsider();
      return;
    }
    const claimedAt = performance.now();
    const wasEmpty = this.#residents.size === 0;
    const request = {
      worker: this.lease.worker,
      flows,
      limit,
      crashes: this.#hasSuspect ? SUSPECT_CRASHES : undefined,
    };
    const streams = flows.length === 0 ? [] : await this.store.executions.claim(request);
    this.#behind = streams.length === limit;
    if (this.#drain && !this.#behind) for (const tenure of this.#lodgers) tenure.reconsider();
    if (streams.length === 0) {
      if (wasEmpty) this.#drain?.done();
      return;
    }
    // Executions that were launched meanwhile may have taken some of the room.
    const surplus = streams.splice(Math.max(0, this.#free));
    this.#reserved = streams.length;
    try {
      if (surplus.length > 0) await this.store.executions.release(this.lease.worker, surplus);
      const slices = await Promise.all(streams.map((stream) => this.store.read(stream)));
      const mail = byStream(await this.store.executions.inbox(streams));
      await Promise.all(slices.map((slice, i) => this.#resume(slice, mail.get(streams[i] as string) ?? [], claimedAt)));
    } finally {
      this.#reserved = 0;
    }
    if (this.#behind || this.#drain) this.poke();
  }

  async #resume({ execution: row, events }: StreamSlice, mail: readonly Message[], claimedAt: number): Promise<void> {
    if (row?.owner !== this.lease.worker) return;
    const id = idOf(row.stream);
    // A copy from before our lease lapsed may still be here.
    this.#residents.get(id)?.tenure.abandon({ how: "lost" });
    this.#drain?.seen.add(id);
    if (mail.some((message) => message.type === "cancel")) return this.#deliver(id, mail);
    if (row.crashes >= LIMITS.crashes) return this.#halt(row, `${row.crashes} workers in a row died while running it.`);
    let history: History;
    try {
      history = readHistory(events);
    } catch (error) {
      return this.#halt(row, `its history cannot be read (${messageOf(error)}).`);
    }
    await this.pins.loadFor(history);
    if (this.#stopping) return;
    const suspect = row.crashes >= SUSPECT_CRASHES;
    if (suspect && this.#hasSuspect) return this.store.executions.release(this.lease.worker, [row.stream]);
    const flow = this.#options.flows.require(row.flow, row.version);
    const execution = new Execution(this, id, flow, history, {
      tip: row.tip,
      epoch: row.epoch,
      confirmedAt: claimedAt,
    });
    this.#residents.set(id, execution);
    if (suspect) this.#suspect = { execution, tip: row.tip };
    if (mail.length > 0) execution.receive(mail);
  }

  async #halt(row: ExecutionRow, reason: string): Promise<void> {
    await this.#end(idOf(row.stream), {
      type: "execution.halted",
      at: this.store.now(),
      data: JSON.stringify({ reason }),
    });
  }
}
