const SLICE_MS = 10;

/**
 * SQLite answers at once, so a loop of awaited reads would never let the event loop turn, and would starve the app's
 * requests and a worker's lease. This tells such a loop when to wait for the next turn.
 */
export class TimeSlices {
  #slice: { readonly endsAt: number; readonly nextTurn: Promise<void> } | undefined;

  /** What to await before going on, or undefined while this turn has time left. */
  overdue(): Promise<void> | undefined {
    const now = performance.now();
    if (this.#slice) return now > this.#slice.endsAt ? this.#slice.nextTurn : undefined;
    const nextTurn = new Promise<void>((resolve) => {
      setImmediate(() => {
        this.#slice = undefined;
        resolve();
      });
    });
    this.#slice = { endsAt: now + SLICE_MS, nextTurn };
    return undefined;
  }
}
