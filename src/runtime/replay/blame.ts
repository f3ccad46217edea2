/** Follows a flow's failures, so that a retry knows which call to run again and what followed from it. */
export class Blame {
  readonly #failures = new Map<unknown, string>();
  /** For each call, the call whose result the flow was reacting to when it made it. */
  readonly #causes = new Map<string, string>();
  #latest = "";
  #latestFailed = false;

  delivered(id: string, failure: { error: unknown } | undefined): void {
    this.#latest = id;
    this.#latestFailed = failure !== undefined;
    if (failure) this.#failures.set(failure.error, id);
  }

  called(id: string): void {
    this.#causes.set(id, this.#latest);
  }

  /** The call behind `thrown`, then the calls made because of it. Undefined if the flow failed by itself. */
  undoFor(thrown: unknown): string[] | undefined {
    let failure: string | undefined;
    for (let error = thrown, depth = 0; failure === undefined && depth < 10; depth++) {
      failure = this.#failures.get(error);
      error = error instanceof AggregateError ? error.errors[0] : (error as Error | undefined)?.cause;
    }
    failure ??= this.#latestFailed ? this.#latest : undefined;
    if (failure === undefined) return undefined;
    const undo = new Set([failure]);
    for (const [id, cause] of this.#causes) if (undo.has(cause)) undo.add(id);
    return [...undo];
  }
}
