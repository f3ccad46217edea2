import { randomBytes } from "node:crypto";
import type { ExecutionIndex } from "../../log/execution-index.ts";

/** A worker's claim to be alive, which it renews three times in each term. */
export class Lease {
  readonly worker: string = randomBytes(9).toString("base64url");
  readonly #index: ExecutionIndex;
  readonly #leaseMs: number;
  #timer: NodeJS.Timeout | undefined;
  #renewal: Promise<void> | undefined;
  /** The span for which the lease has surely held without a break, by `performance.now()`. */
  #from = 0;
  #until = 0;

  constructor(index: ExecutionIndex, leaseMs: number) {
    this.#index = index;
    this.#leaseMs = leaseMs;
  }

  async acquire(onError: (error: unknown) => void): Promise<void> {
    await this.renew();
    this.#timer = setInterval(() => this.renew().catch(onError), Math.min(this.#leaseMs / 3, 60_000)).unref();
  }

  /** Whether an execution that was ours at `moment` must still be. */
  heldSince(moment: number): boolean {
    return moment >= this.#from && performance.now() < this.#until;
  }

  renew(): Promise<void> {
    this.#renewal ??= this.#extend().finally(() => {
      this.#renewal = undefined;
    });
    return this.#renewal;
  }

  /** Hands back every execution that the worker holds. */
  async surrender(): Promise<void> {
    clearInterval(this.#timer);
    await this.#renewal?.catch(() => {});
    await this.#index.release(this.worker);
  }

  async #extend(): Promise<void> {
    const askedAt = performance.now();
    await this.#index.renew(this.worker, this.#leaseMs);
    if (performance.now() >= this.#until) this.#from = performance.now();
    this.#until = askedAt + this.#leaseMs;
  }
}
