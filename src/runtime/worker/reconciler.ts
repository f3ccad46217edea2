import type { ExecutionIndex } from "../../log/execution-index.ts";
import type { TurnoverMap } from "../../log/turnover-map.ts";
import { idOf, streamOf } from "../streams.ts";
import type { Execution } from "./execution.ts";
import { timerMs } from "./waits.ts";

/** How often to check that quiet executions are still ours. */
const AUDIT_MS = 1000;

/** Keeps what a worker runs in step with what the store says it owns, which failures and stalls can part. */
export class Reconciler {
  readonly #index: ExecutionIndex;
  readonly #worker: string;
  readonly #residents: TurnoverMap<string, Execution>;
  /** Executions whose commit failed, which are kept from being claimed again for now. */
  readonly #resting = new Set<string>();
  #inDoubt = false;
  #auditedAt = 0;

  constructor(index: ExecutionIndex, worker: string, residents: TurnoverMap<string, Execution>) {
    this.#index = index;
    this.#worker = worker;
    this.#residents = residents;
  }

  /** A failure may have left executions in our name that we do not run. */
  doubt(): void {
    this.#inDoubt = true;
  }

  /** Freed at once, an execution would repeat at every poll a step whose result a full disk cannot keep. */
  rest(id: string, ms: number): void {
    this.#resting.add(id);
    const free = (): void => {
      this.#resting.delete(id);
      this.doubt();
    };
    setTimeout(free, timerMs(ms)).unref();
  }

  async releaseStrays(): Promise<void> {
    if (!this.#inDoubt) return;
    this.#inDoubt = false;
    const owned = await this.#index.list({ owner: this.#worker, limit: Number.MAX_SAFE_INTEGER });
    const isStray = (id: string): boolean => !this.#residents.has(id) && !this.#resting.has(id);
    const strays = owned.map((row) => row.stream).filter((stream) => isStray(idOf(stream)));
    if (strays.length > 0) await this.#index.release(this.#worker, strays);
  }

  /** Stops the steps of executions that were cancelled or taken over while this process stalled. */
  async audit(): Promise<void> {
    const now = performance.now();
    if (now < this.#auditedAt + AUDIT_MS) return;
    this.#auditedAt = now;
    const isQuiet = ({ tenure }: Execution): boolean => tenure.unconfirmedSince(now - AUDIT_MS);
    const quiet = new Map(
      this.#residents
        .values()
        .filter(isQuiet)
        .map((execution) => [execution.id, execution]),
    );
    if (quiet.size === 0) return;
    const rows = await this.#index.list({ streams: [...quiet.keys()].map(streamOf), limit: quiet.size });
    for (const { stream, owner, status } of rows) {
      const execution = quiet.get(idOf(stream)) as Execution;
      if (owner === this.#worker || !isQuiet(execution)) continue;
      execution.tenure.abandon({ how: status === "cancelled" ? "cancelled" : "lost" });
    }
  }
}
