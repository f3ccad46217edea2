import type { SingleBar } from "cli-progress";
import { formatCount, type Trajectory, type TrajectoryPages } from "../../learning/index.ts";

/** A reading that ends sooner shows nothing. */
const QUIET_MS = 500;

/** Shows a long reading on a terminal's standard error, and clears the line after. */
export class Progress {
  readonly #started = Date.now();
  #bar: SingleBar | undefined;

  /** `share` is how much of a file has been read. A store's size is not known. */
  async update(steps: number, share?: number): Promise<void> {
    if (!process.stderr.isTTY || Date.now() - this.#started < QUIET_MS) return;
    const percent = Math.floor((share ?? 0) * 100);
    if (!this.#bar) {
      const { SingleBar, Presets } = (await import("cli-progress")).default;
      const format = `${share === undefined ? "" : "{bar} {percentage}%  "}{steps} steps read`;
      this.#bar = new SingleBar({ format, clearOnComplete: true, linewrap: true }, Presets.shades_classic);
      this.#bar.start(100, percent, { steps: formatCount(steps) });
    }
    this.#bar.update(percent, { steps: formatCount(steps) });
  }

  stop(): void {
    this.#bar?.stop();
  }
}

/** The same log, showing each reading's progress. */
export function withProgress<A>(log: TrajectoryPages<A> & { readonly progress?: number }): TrajectoryPages<A> {
  return {
    get warnings(): readonly string[] | undefined {
      return log.warnings;
    },
    async *pages(): AsyncGenerator<readonly Trajectory<A>[]> {
      const progress = new Progress();
      let steps = 0;
      try {
        for await (const page of log.pages()) {
          yield page;
          for (const trajectory of page) steps += trajectory.steps.length;
          await progress.update(steps, log.progress);
        }
      } finally {
        progress.stop();
      }
    },
  };
}
