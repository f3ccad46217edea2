import { LRUCache } from "lru-cache";
import { checkCount } from "./checks.ts";

export interface RateOptions {
  /** Signals that one viewer may send in a window, counted in each process. Default 512. */
  readonly rateLimit?: number;
  /** Default 60,000. */
  readonly rateWindowMs?: number;
}

/** What a process remembers of a recent viewer. Forgetting it is safe: the log still caps and deduplicates them. */
export class ViewerBudget {
  windowStart = -Infinity;
  spent = 0;
  #batchIds: readonly string[] = [];

  hasSent(batchId: string): boolean {
    return this.#batchIds.includes(batchId);
  }

  remember(batchId: string): void {
    this.#batchIds = this.#batchIds.slice(1 - REMEMBERED_BATCHES).concat(batchId);
  }
}

const REMEMBERED_BATCHES = 16;
const REMEMBERED_VIEWERS = 100_000;

export class ViewerBudgets {
  readonly #limit: number;
  readonly #windowMs: number;
  readonly #budgets = new LRUCache<string, ViewerBudget>({ maxSize: REMEMBERED_VIEWERS, sizeCalculation: () => 1 });

  constructor({ rateLimit = 512, rateWindowMs = 60_000 }: RateOptions) {
    checkCount("rateLimit", rateLimit);
    checkCount("rateWindowMs", rateWindowMs);
    this.#limit = rateLimit;
    this.#windowMs = rateWindowMs;
  }

  /** Charges `cost` whatever the answer, which is undefined once the viewer is over budget. */
  charge(identity: string, cost: number, now: number): ViewerBudget | undefined {
    let budget = this.#budgets.get(identity);
    if (!budget) {
      budget = new ViewerBudget();
      this.#budgets.set(identity, budget);
    }
    // A clock that was set back starts a new window too.
    if (Math.abs(now - budget.windowStart) >= this.#windowMs) {
      budget.windowStart = now;
      budget.spent = 0;
    }
    budget.spent += cost;
    return budget.spent <= this.#limit ? budget : undefined;
  }
}
