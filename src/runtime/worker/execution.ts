/**
 * An execution while a worker holds it. It replays its history, then gives the flow results one turn at
 * a time. Whenever the flow blocks it commits, and only then starts the steps that the flow asked for.
 */

import type { Message } from "../../log/execution-index.ts";
import { decode, encode, encodeFailure } from "../codec.ts";
import { ClosedError, ExecutionCancelledError, LimitExceededError, messageOf } from "../errors.ts";
import type { EventType } from "../events.ts";
import type { AnyFlow } from "../flow.ts";
import { type EndingType, reportingChild, reportToParent, type Settled, settledBy } from "../lifecycle.ts";
import { LIMITS } from "../limits.ts";
import type { Call } from "../replay/call.ts";
import { type Driver, FlowRun } from "../replay/flow-run.ts";
import type { CallEntry, History, Signal } from "../replay/history.ts";
import { requestTurn } from "../replay/turns.ts";
import { streamOf } from "../streams.ts";
import { Span } from "../tracing.ts";
import { Journal, type Position } from "./journal.ts";
import { Queue } from "./queues.ts";
import { type Departure, type Host, type Tenant, Tenure } from "./tenure.ts";
import { Waits } from "./waits.ts";

export interface ExecutionHost extends Host {
  departed(execution: Execution, departure: Departure): void;
}

/** Results are held back while this many characters wait to be committed. */
const MAX_BACKLOG = 32 * 1024 * 1024;

export class Execution implements Driver, Tenant {
  readonly id: string;
  readonly host: ExecutionHost;
  readonly journal: Journal;
  readonly tenure: Tenure;
  readonly span: Span | undefined;
  awaitingTurn = false;
  /** How many steps, deciders and lookups are under way. */
  busy = 0;

  readonly #run: FlowRun;
  /** Results that wait for their turn. */
  readonly #ready = new Queue<() => void>();
  #phase: "replaying" | "live" | "stopped" = "replaying";
  #waits: Waits | undefined;
  #mail: Message[] | undefined;
  #mailSeen: Set<string> | undefined;
  /** Undefined while the inbox is being read. */
  #inboxReadAt: number | undefined = 0;

  constructor(host: ExecutionHost, id: string, flow: AnyFlow, history: History, position: Position) {
    this.id = id;
    this.host = host;
    this.journal = new Journal(host.store, streamOf(id), position);
    this.tenure = new Tenure(host, this.journal, this, position.confirmedAt);
    this.span = Span.ofExecution(id, flow.name, position.tip === 0);
    this.#run = new FlowRun(id, flow, history, this);
    this.wake();
  }

  get waits(): Waits {
    this.#waits ??= new Waits();
    return this.#waits;
  }

  /** The time `ms` from now, by the store's clock. */
  after(ms: number): number {
    return this.host.store.now() + Math.ceil(ms);
  }

  record(type: EventType, data: string, at: number = this.after(0)): void {
    if (this.#phase !== "live") return;
    this.journal.add({ type, at, data });
    this.wake();
  }

  /** Queues a call's result. The flow gets a fresh reading of `data`, unless `fields` will do as well. */
  complete(call: Pick<Call, "apply">, type: EventType, data: string, fields: object = decode(data)): void {
    this.#ready.push(() => {
      const entry = fields as { type: EventType; at: number };
      entry.type = type;
      entry.at = this.after(0);
      this.record(type, data, entry.at);
      call.apply(entry as CallEntry);
    });
    this.wake();
  }

  betweenTurns(work: () => void): void {
    this.#ready.push(work);
  }

  /** Keeps the execution awake for a read of the store. */
  lookUp<Found>(reading: Promise<Found>, use: (found: Found) => void): void {
    this.busy++;
    reading.then(
      (found) => {
        this.busy--;
        use(found);
        this.wake();
      },
      (error: unknown) => this.tenure.abandon({ how: "store-failed", error }),
    );
  }

  /** A message is seen in the inbox until its taking is committed, so it may come more than once. */
  receive(messages: readonly Message[]): void {
    const seen = this.#mailSeen ?? new Set<string>();
    this.#mailSeen = seen;
    this.#mail = (this.#mail ?? []).concat(messages.filter(({ key }) => !seen.has(key) && seen.add(key)));
    this.wake();
  }

  wake(): void {
    requestTurn(this);
  }

  called(call: Call): void {
    if (this.#phase === "live") call.begin(this);
  }

  turn(): boolean {
    try {
      return this.#turn();
    } catch (error) {
      // Thrown from here it would end the process, and then each worker that took the execution over.
      if (this.#phase === "stopped") this.tenure.abandon({ how: "store-failed", error });
      else this.#end("execution.halted", JSON.stringify({ reason: `Loom could not go on (${messageOf(error)}).` }));
      return this.#phase === "stopped" && !this.tenure.gone;
    }
  }

  #turn(): boolean {
    const run = this.#run;
    run.inTurn = false;
    if (this.#phase === "replaying") this.#replay();
    if (this.#phase === "replaying") return run.inTurn;
    if (this.#phase === "live") {
      if (this.#mail) this.#openMail(this.#mail);
      // Results that are already in are recorded first, so that a retry does not run their steps again.
      if (run.settled && (run.settled.ok || this.#ready.size === 0)) this.#finish(run.settled);
      else if (this.journal.tip >= LIMITS.eventsPerExecution) this.#outgrown();
      else if (this.#deliver()) return true;
    }
    this.tenure.blocked(this.busy + this.#ready.size > 0, this.#waits);
    return false;
  }

  stop({ how }: Departure): void {
    if (this.#phase === "stopped") return;
    this.#phase = "stopped";
    if (this.busy === 0) return;
    const reason =
      how === "cancelled"
        ? new ExecutionCancelledError(this.id)
        : new ClosedError(`Execution "${this.id}" no longer runs here (${how}).`);
    for (const call of this.#run.pending.values()) call.abort(reason);
  }

  depart(departure: Departure): void {
    if (this.span) {
      const settled = departure.how === "ended" ? settledBy(this.id, departure.ending) : undefined;
      const attributes = { "loom.execution.departure": departure.how };
      if (settled?.ok === false) this.span.fail(settled.error, attributes);
      else this.span.end(attributes);
    }
    this.host.departed(this, departure);
  }

  #replay(): void {
    const run = this.#run;
    const progress = run.replay();
    if (typeof progress === "object") this.#end("execution.halted", JSON.stringify({ reason: progress.mismatch }));
    if (progress !== "caught-up") return;
    this.#phase = "live";
    const { signals, taken } = run.history;
    for (const signal of signals?.values() ?? []) if (!taken?.has(signal.key)) this.waits.offer(signal);
    for (const call of run.pending.values()) call.begin(this);
  }

  #deliver(): boolean {
    if (this.journal.backlog > MAX_BACKLOG) return false;
    if (this.#ready.size === 0 && !(this.#waits && this.#endWait(this.#waits))) return false;
    this.#ready.shift()?.();
    return true;
  }

  /** A signal that was sent in time must beat a timer, even if no poll has brought it yet. */
  #endWait(waits: Waits): boolean {
    if (this.#inboxReadAt === undefined) return false;
    const now = this.after(0);
    const dueAt = waits.nextAt ?? Number.POSITIVE_INFINITY;
    if (!waits.listening || dueAt > now || dueAt <= this.#inboxReadAt) return waits.endNext(now);
    this.#inboxReadAt = undefined;
    this.lookUp(this.host.store.executions.inbox([streamOf(this.id)]), (messages) => {
      this.#inboxReadAt = now;
      this.receive(messages.filter((message) => message.type === "signal"));
    });
    return false;
  }

  #openMail(messages: readonly Message[]): void {
    const { history } = this.#run;
    this.#mail = undefined;
    for (const message of messages) {
      const take = (): void => this.journal.take(message.key);
      if (message.type === "signal") {
        const signal = decode<Signal>(message.data);
        history.signals = (history.signals ?? new Map<string, Signal>()).set(signal.key, signal);
        this.record("signal.received", message.data);
        this.waits.offer(signal);
        take();
      } else this.waits.childEnded(reportingChild(message), message, take);
    }
  }

  #finish(settled: Settled): void {
    try {
      if (!settled.ok) throw settled.error;
      this.#end("execution.completed", encode({ result: settled.value }, "The flow's result"));
    } catch (error) {
      this.#end("execution.failed", encodeFailure({ error, ...this.#run.blame?.planRetry(error) }));
    }
  }

  #outgrown(): void {
    const error = new LimitExceededError(
      `Execution "${this.id}" has ${LIMITS.eventsPerExecution} events. Split its work among child flows, or go on in a new execution.`,
    );
    this.#end("execution.failed", encodeFailure({ error }));
  }

  #end(type: EndingType, data: string): void {
    const ending = { type, at: this.after(0), data };
    for (const report of reportToParent(this.id, this.#run.history.started, ending, this.journal.tip))
      this.journal.send(report);
    this.tenure.end(ending);
  }
}
