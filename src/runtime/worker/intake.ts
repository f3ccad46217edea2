import type { Message } from "../../log/execution-index.ts";
import type { EventStore, NewEvent, StreamSlice } from "../../log/store.ts";
import type { TurnoverMap } from "../../log/turnover-map.ts";
import { messageOf } from "../errors.ts";
import type { AnyFlow } from "../flow.ts";
import type { FlowRegistry } from "../flow-registry.ts";
import { type Ending, identityOf } from "../lifecycle.ts";
import { LIMITS } from "../limits.ts";
import { type History, newHistory, readHistory } from "../replay/history.ts";
import { idOf, toEntry } from "../streams.ts";
import { Execution, type ExecutionHost } from "./execution.ts";

export interface IntakeHost extends ExecutionHost {
  deliver(id: string, mail: readonly Message[]): Promise<void>;
  end(id: string, ending: Ending): Promise<boolean>;
}

/** Few enough that other workers get their share of a backlog. */
const CLAIM_BATCH = 128;

/** From this many crashes on, executions take turns in a worker, so that only the one that kills it is blamed. */
const SUSPECT_CRASHES = LIMITS.crashes / 2;

/** The messages that wait for these executions, by stream. */
export async function readMail(store: EventStore, streams: readonly string[]): Promise<Map<string, Message[]>> {
  const mail = new Map<string, Message[]>();
  for (const message of await store.executions.inbox(streams)) {
    if (!mail.get(message.stream)?.push(message)) mail.set(message.stream, [message]);
  }
  return mail;
}

/** Brings executions into a worker, new or claimed from the store, as far as it has room. */
export class Intake {
  /** Whether there may be work that was left for want of room. */
  behind = false;
  readonly #host: IntakeHost;
  readonly #residents: TurnoverMap<string, Execution>;
  readonly #flows: FlowRegistry;
  #capacity: number;
  /** Places kept for executions that are being claimed. */
  #reserved = 0;
  /** The execution with many crashes that was taken up last, and how far it had come. */
  #suspect: { readonly execution: Execution; readonly tip: number } | undefined;

  constructor(host: IntakeHost, residents: TurnoverMap<string, Execution>, flows: FlowRegistry, capacity: number) {
    this.#host = host;
    this.#residents = residents;
    this.#flows = flows;
    this.#capacity = capacity;
  }

  get room(): number {
    return this.#capacity - this.#residents.size - this.#reserved;
  }

  close(): void {
    this.#capacity = 0;
  }

  launch(id: string, flow: AnyFlow, started: NewEvent): Execution | undefined {
    if (this.room <= 0 || this.behind || this.#residents.has(id)) return undefined;
    const history = newHistory(toEntry(started));
    const position = { tip: 0, epoch: 0, identity: identityOf(history.started), confirmedAt: 0 };
    const execution = new Execution(this.#host, id, flow, history, position);
    execution.journal.add(started);
    this.#residents.set(id, execution);
    return execution;
  }

  /** Takes up executions that are due, and returns their ids. */
  async claim(): Promise<string[]> {
    const { store, lease } = this.#host;
    const limit = Math.max(0, Math.min(this.room, CLAIM_BATCH));
    const flows = this.#flows.all;
    const claimedAt = performance.now();
    const request = { worker: lease.worker, flows, limit, crashes: this.#hasSuspect ? SUSPECT_CRASHES : undefined };
    const streams = limit === 0 || flows.length === 0 ? [] : await store.executions.claim(request);
    this.behind = streams.length === limit;
    if (streams.length === 0) return [];
    // Executions that were launched meanwhile may have taken some of the room.
    const surplus = streams.splice(Math.max(0, this.room));
    this.#reserved = streams.length;
    try {
      if (surplus.length > 0) await store.executions.release(lease.worker, surplus);
      const slices = await Promise.all(streams.map((stream) => store.read(stream)));
      const mail = await readMail(store, streams);
      await Promise.all(slices.map((slice, i) => this.#resume(slice, mail.get(streams[i] as string) ?? [], claimedAt)));
    } finally {
      this.#reserved = 0;
    }
    return streams.map(idOf);
  }

  /** Whether a suspect runs here that has yet to record anything. */
  get #hasSuspect(): boolean {
    const { execution, tip } = this.#suspect ?? {};
    return execution !== undefined && this.#residents.get(execution.id) === execution && execution.journal.tip === tip;
  }

  async #resume({ execution: row, events }: StreamSlice, mail: readonly Message[], confirmedAt: number): Promise<void> {
    const { store, lease, pins } = this.#host;
    if (row?.owner !== lease.worker) return;
    const { tip, epoch, crashes } = row;
    const id = idOf(row.stream);
    // A copy from before our lease lapsed may still be here.
    this.#residents.get(id)?.tenure.abandon({ how: "lost" });
    if (mail.some((message) => message.type === "cancel")) return this.#host.deliver(id, mail);
    if (crashes >= LIMITS.crashes) return this.#halt(id, `${crashes} workers in a row died while running it.`);
    let history: History;
    try {
      history = readHistory(events);
    } catch (error) {
      return this.#halt(id, `its history cannot be read (${messageOf(error)}).`);
    }
    await pins.loadFor(history);
    if (this.#capacity === 0) return;
    const suspect = crashes >= SUSPECT_CRASHES;
    if (suspect && this.#hasSuspect) return store.executions.release(lease.worker, [row.stream]);
    const flow = this.#flows.require(row.flow, row.version);
    const execution = new Execution(this.#host, id, flow, history, { tip, epoch, confirmedAt });
    this.#residents.set(id, execution);
    if (suspect) this.#suspect = { execution, tip };
    if (mail.length > 0) execution.receive(mail);
  }

  async #halt(id: string, reason: string): Promise<void> {
    await this.#host.end(id, {
      type: "execution.halted",
      at: this.#host.store.now(),
      data: JSON.stringify({ reason }),
    });
  }
}
