import type { ExecutionIdentity, ExecutionState, Message } from "../../log/execution-index.ts";
import type { Append, AppendResult, EventStore, NewEvent } from "../../log/store.ts";

/** Where an execution's stream stands. `identity` is set while the stream is yet to be created. */
export interface Position {
  readonly tip: number;
  readonly epoch: number;
  readonly identity?: ExecutionIdentity;
  /** A moment, by `performance.now()`, since which it has been ours. */
  readonly confirmedAt: number;
}

/** What an execution has recorded and not yet committed. */
export class Journal {
  /** The `seq` of the last event added. */
  tip: number;
  /** Characters not yet sent to the store. */
  backlog = 0;
  readonly #store: EventStore;
  readonly #stream: string;
  readonly #epoch: number;
  #identity: ExecutionIdentity | undefined;
  #events: NewEvent[] = [];
  #effects: { spawn: Append[]; send: Message[]; take: string[] } | undefined;

  constructor(store: EventStore, stream: string, { tip, epoch, identity }: Position) {
    this.tip = tip;
    this.#store = store;
    this.#stream = stream;
    this.#epoch = epoch;
    this.#identity = identity;
  }

  get dirty(): boolean {
    return this.#events.length > 0 || this.#effects !== undefined;
  }

  add(event: NewEvent): void {
    this.#events.push(event);
    this.tip++;
    this.backlog += event.data.length;
  }

  spawn(child: Append): void {
    this.#pendingEffects().spawn.push(child);
  }

  send(message: Message): void {
    this.#pendingEffects().send.push(message);
  }

  take(key: string): void {
    this.#pendingEffects().take.push(key);
  }

  /** Sends everything as one append. The next commit must wait for this one's answer. */
  commit(state: ExecutionState | undefined): Promise<AppendResult> {
    const events = this.#events;
    const execution = { epoch: this.#epoch, identity: this.#identity, state, effects: this.#effects };
    this.#events = [];
    this.#effects = undefined;
    this.#identity = undefined;
    this.backlog = 0;
    return this.#store.append({ stream: this.#stream, expectedTip: this.tip - events.length, events, execution });
  }

  #pendingEffects(): { spawn: Append[]; send: Message[]; take: string[] } {
    this.#effects ??= { spawn: [], send: [], take: [] };
    return this.#effects;
  }
}
