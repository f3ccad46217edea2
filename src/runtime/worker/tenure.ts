import type { ExecutionState } from "../../log/execution-index.ts";
import type { EventStore } from "../../log/store.ts";
import { type Ending, stateAfter } from "../lifecycle.ts";
import type { Pins } from "../pins.ts";
import type { Journal } from "./journal.ts";
import type { Lease } from "./lease.ts";
import { timerMs, type Waits } from "./waits.ts";

/** How an execution left its worker. It is `lost` when the store says that it is not, or no longer, ours. */
export type Departure =
  | { readonly how: "ended"; readonly ending: Ending }
  | { readonly how: "parked" | "released" | "cancelled" | "lost" }
  | { readonly how: "store-failed"; readonly error: unknown };

/** The worker, as an execution sees it. */
export interface Host {
  readonly store: EventStore;
  readonly pins: Pins;
  readonly lease: Lease;
  /** Whether an execution that only waits may stay in memory for a while. */
  hasRoom(): boolean;
  /** Whether it may stay although others need the room, which only some at a time may. */
  makeRoom(tenure: Tenure): boolean;
}

/** The execution, as its tenure sees it. */
export interface Tenant {
  /** Asks for another turn, at whose end `blocked` is called again. */
  wake(): void;
  /** The flow is to get nothing more. */
  stop(departure: Departure): void;
  depart(departure: Departure): void;
}

/** Parking for less than this would make a timer late. */
const SHORT_WAIT_MS = 250;

/** A parent of this many children would be replayed over and over, were it to give way to them. */
const MANY_CHILDREN = 100;

/** A replay costs more the longer the history, so a long one stays longer in case it is needed again. */
function lingerMs(events: number): number {
  return events < 20 ? 0 : Math.min(events * 5, 10_000);
}

/** A worker's hold on one execution: when to commit, when a step may start, and when to let go. */
export class Tenure {
  /** Told whether the first commit created the execution. */
  onCreated: ((created: boolean | Promise<never>) => void) | undefined;
  readonly #host: Host;
  readonly #journal: Journal;
  readonly #tenant: Tenant;
  #toLaunch: (() => void)[] = [];
  #status: "new" | "running" | "waiting";
  /** When the store last showed that the execution is ours. */
  #confirmedAt: number;
  #last: { readonly state: ExecutionState | undefined; readonly departure: Departure } | undefined;
  #committing = false;
  #leaving = false;
  #gone = false;
  #idle: { readonly tip: number; readonly since: number } | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(host: Host, journal: Journal, tenant: Tenant, confirmedAt: number) {
    this.#host = host;
    this.#journal = journal;
    this.#tenant = tenant;
    this.#confirmedAt = confirmedAt;
    this.#status = journal.tip === 0 ? "new" : "running";
  }

  /** Has an execution that only waits ask again whether there is room for it. */
  reconsider(): void {
    if (this.#status === "waiting") this.#tenant.wake();
  }

  get gone(): boolean {
    return this.#gone;
  }

  /** Whether it is meant to be ours, and the store has not shown that since `moment`. */
  unconfirmedSince(moment: number): boolean {
    return this.#confirmedAt < moment && !this.#committing && !this.#last && this.#status !== "new";
  }

  /** Calls `launch` once all that is recorded by now is committed. */
  onceDurable(launch: () => void): void {
    this.#toLaunch.push(launch);
  }

  end(ending: Ending): void {
    this.#journal.add(ending);
    this.#commitAndGo(stateAfter(ending), { how: "ended", ending });
  }

  /** Starts no more steps, and leaves once those that run have ended. */
  leave(): void {
    this.#leaving = true;
    this.#tenant.wake();
  }

  /** Aborts the steps that still run, commits what is recorded, and leaves. */
  evict(): void {
    if (!this.#last) this.#commitAndGo(this.#stateFor("running"), { how: "released" });
    this.#tenant.wake();
  }

  /** Leaves at once. What is not committed is dropped, and will be done again. */
  abandon(departure: Departure): void {
    if (this.#gone) return;
    this.#gone = true;
    clearTimeout(this.#timer);
    this.onCreated?.(departure.how === "store-failed" ? Promise.reject(departure.error) : false);
    this.#tenant.stop(departure);
    this.#tenant.depart(departure);
  }

  /** The flow can do nothing more for now. `busy` says whether something of its own is under way. */
  blocked(busy: boolean, waits: Waits | undefined): void {
    if (this.#committing || this.#gone) return;
    const onlyWaits = !busy && this.#toLaunch.length === 0 && waits?.any === true;
    if (!this.#last && waits) this.#watch(waits, onlyWaits);
    if (this.#leaving && !busy) this.evict();
    const state = this.#last ? this.#last.state : this.#stateFor(onlyWaits ? "waiting" : "running");
    if (state || this.#journal.dirty) this.#commit(state);
    else if (this.#last) this.abandon(this.#last.departure);
    else this.#launch(this.#toLaunch.splice(0));
  }

  #stateFor(status: "running" | "waiting"): ExecutionState | undefined {
    if (status === this.#status) return undefined;
    this.#status = status;
    return { status, owner: this.#host.lease.worker, wakeAt: null };
  }

  /** Parks the execution, or else sets a timer for when it next has something to do. */
  #watch(waits: Waits, onlyWaits: boolean): void {
    const now = this.#host.store.now();
    const { tip } = this.#journal;
    let wakeAt = waits.nextAt ?? Number.POSITIVE_INFINITY;
    clearTimeout(this.#timer);
    if (onlyWaits) {
      if (this.#idle?.tip !== tip) this.#idle = { tip, since: now };
      const parkAt = this.#idle.since + lingerMs(tip);
      const hasRoom = this.#host.hasRoom() || (waits.brood >= MANY_CHILDREN && this.#host.makeRoom(this));
      if (this.#leaving || !hasRoom || (now >= parkAt && wakeAt > now + SHORT_WAIT_MS)) {
        this.#commitAndGo({ status: "waiting", owner: null, wakeAt: waits.nextAt ?? null }, { how: "parked" });
        return;
      }
      if (parkAt > now) wakeAt = Math.min(wakeAt, parkAt);
    }
    if (Number.isFinite(wakeAt)) this.#timer = setTimeout(() => this.#tenant.wake(), timerMs(wakeAt - now));
  }

  #commitAndGo(state: ExecutionState | undefined, departure: Departure): void {
    this.#last = { state, departure };
    this.#tenant.stop(departure);
  }

  #commit(state: ExecutionState | undefined): void {
    const launches = this.#toLaunch;
    const last = this.#last;
    const sentAt = performance.now();
    this.#toLaunch = [];
    this.#committing = true;
    this.#journal.commit(state).then(
      (result) => {
        this.#committing = false;
        if (result === "conflict") return this.abandon({ how: "lost" });
        this.#confirmedAt = sentAt;
        this.onCreated?.(true);
        this.onCreated = undefined;
        if (last) return this.abandon(last.departure);
        this.#launch(launches);
        this.#tenant.wake();
      },
      (error: unknown) => this.abandon({ how: "store-failed", error }),
    );
  }

  #launch(launches: (() => void)[]): void {
    const { lease } = this.#host;
    for (const [index, launch] of launches.entries()) {
      if (this.#last || this.#gone) return;
      if (this.#leaving || !lease.heldSince(this.#confirmedAt)) {
        // Steps that are held back still count as work, so that the execution is not parked without them.
        this.#toLaunch = launches.slice(index).concat(this.#toLaunch);
        if (!this.#leaving) this.#confirm();
        return;
      }
      launch();
    }
  }

  /** After a stall another worker may have run the next step, so an append must first show that none has. */
  #confirm(): void {
    this.#committing = true;
    this.#host.lease.renew().then(
      () => this.#gone || this.#commit(this.#last?.state),
      (error: unknown) => this.abandon({ how: "store-failed", error }),
    );
  }
}
