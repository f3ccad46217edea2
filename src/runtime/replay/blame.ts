import type { EventFields, Turn } from "../events.ts";

interface Followed extends Turn {
  readonly calls: [id: string, retries: number][];
  readonly draws: string[];
  readonly failed: boolean;
  /** Whether the flow had already ended, so that no step asked for here has run. */
  readonly late: boolean;
}

/** Follows a flow from its first failed call on, so that a retry knows what to run again and what to keep. */
export class Blame {
  readonly #failures = new Map<unknown, Followed>();
  readonly #turns: Followed[] = [];

  delivered(after: string, failure: { error: unknown } | undefined, late: boolean): void {
    const turn = { after, calls: [], draws: [], failed: failure !== undefined, late };
    this.#turns.push(turn);
    if (failure) this.#failures.set(failure.error, turn);
  }

  called(id: string, retries: number): void {
    this.#turns.at(-1)?.calls.push([id, retries]);
  }

  drew(label: string): void {
    this.#turns.at(-1)?.draws.push(label);
  }

  /** Empty if the flow failed by itself. */
  planRetry(thrown: unknown): Omit<EventFields["execution.failed"], "error"> {
    const undo = this.#behind(thrown);
    const last = this.#turns.findLast((turn) => !turn.late);
    if (undo.size === 0 && last?.failed) undo.add(last);
    // Nothing was done about a failure that no call followed, so it is safe to give it another chance too.
    const lastActive = this.#turns.findLastIndex((turn) => !turn.late && turn.calls.length > 0);
    for (const turn of this.#turns.slice(lastActive + 1)) if (turn.failed) undo.add(turn);
    if (undo.size === 0) return {};

    const forgotten = new Set([...undo].map((turn) => turn.after));
    const kept: Turn[] = [];
    for (const { after, calls, draws } of this.#turns.slice(this.#turns.findIndex((turn) => undo.has(turn)))) {
      if (forgotten.has(after)) for (const [id] of calls) forgotten.add(id);
      else if (calls.length + draws.length > 0) kept.push({ after, calls, draws });
    }
    return { undo: [...undo].map((turn) => turn.after), kept };
  }

  /** The failures that `thrown` is, or holds among its causes. */
  #behind(thrown: unknown): Set<Followed> {
    const found = new Set<Followed>();
    const errors = new Set([thrown]);
    for (const error of errors) {
      const turn = this.#failures.get(error);
      if (turn) found.add(turn);
      else if (error instanceof Error) {
        if (error instanceof AggregateError) for (const each of error.errors) errors.add(each);
        if (error.cause !== undefined) errors.add(error.cause);
      }
    }
    return found;
  }
}
