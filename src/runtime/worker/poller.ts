/** Runs a job at intervals and on demand, never twice at once. */
export class Poller {
  readonly #job: () => Promise<void>;
  readonly #intervalMs: number;
  readonly #onError: (error: unknown) => void;
  #timer: NodeJS.Timeout | undefined;
  #running: Promise<void> | undefined;
  #again = false;
  #stopped = false;

  constructor(job: () => Promise<void>, intervalMs: number, onError: (error: unknown) => void) {
    this.#job = job;
    this.#intervalMs = intervalMs;
    this.#onError = onError;
  }

  /** Runs the job soon, and once more if it is running now. */
  poke(): void {
    this.#again = true;
    if (!this.#stopped) this.#running ??= this.#run();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#running;
    clearTimeout(this.#timer);
  }

  async #run(): Promise<void> {
    let pause = this.#intervalMs;
    clearTimeout(this.#timer);
    try {
      while (this.#again) {
        await new Promise(setImmediate);
        this.#again = false;
        if (!this.#stopped) await this.#job();
      }
    } catch (error) {
      pause = Math.max(pause, 1000);
      this.#onError(error);
    }
    this.#running = undefined;
    this.#timer = setTimeout(() => this.poke(), pause);
  }
}
