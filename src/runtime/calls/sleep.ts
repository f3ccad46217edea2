import { checkNumber } from "../limits.ts";
import { Call } from "../replay/call.ts";
import type { FlowRun } from "../replay/flow-run.ts";
import type { CallEntry } from "../replay/history.ts";
import type { Execution } from "../worker/execution.ts";

export class SleepCall extends Call<void> {
  readonly kind = "sleep";
  readonly #ms: number;
  #wakeAt: number | undefined;

  constructor(run: FlowRun, name: string, ms: number) {
    // Sleeping until a time that has passed is no error.
    checkNumber(`The duration of sleep "${name}"`, ms, -(2 ** 50));
    super(run, name);
    this.#ms = Math.max(0, ms);
  }

  begin(execution: Execution): void {
    const { id } = this;
    if (this.#wakeAt === undefined) {
      this.#wakeAt = execution.after(this.#ms);
      execution.record("sleep.started", JSON.stringify({ id, wakeAt: this.#wakeAt }));
    }
    execution.waits.at(this.#wakeAt, () => execution.complete(this, "sleep.ended", JSON.stringify({ id })));
  }

  apply(entry: CallEntry): void {
    if (entry.type === "sleep.started") this.#wakeAt = entry.wakeAt;
    else this.succeed(undefined, entry.at);
  }
}
