import type { Received, TimedOut } from "../flow.ts";
import { checkNumber } from "../limits.ts";
import { Call } from "../replay/call.ts";
import type { FlowRun } from "../replay/flow-run.ts";
import type { CallEntry, Signal } from "../replay/history.ts";
import type { Execution } from "../worker/execution.ts";

export class WaitCall extends Call<Received<unknown> | TimedOut> {
  readonly kind = "wait";
  readonly #name: string;
  readonly #timeout: number | undefined;
  readonly #turn: number;
  #started: { readonly wakeAt?: number } | undefined;

  constructor(run: FlowRun, name: string, timeout: number | undefined) {
    if (timeout !== undefined) checkNumber(`The timeout of wait "${name}"`, timeout, -(2 ** 50));
    super(run, name);
    run.spent ??= new WeakSet();
    this.promise.interest.wait = this.promise;
    this.#name = name;
    this.#timeout = timeout;
    this.#turn = run.turns;
  }

  begin(execution: Execution): void {
    const { id } = this;
    const name = this.#name;
    if (!this.#started) {
      this.#started = { wakeAt: this.#timeout === undefined ? undefined : execution.after(Math.max(0, this.#timeout)) };
      execution.record("wait.started", JSON.stringify({ id, name, ...this.#started }));
    }
    execution.waits.listen({
      name,
      turn: this.#turn,
      interest: this.promise.interest,
      expiresAt: this.#started.wakeAt,
      answer: ({ key }) => execution.complete(this, "wait.answered", JSON.stringify({ id, key })),
      expire: () => execution.complete(this, "wait.expired", JSON.stringify({ id })),
    });
  }

  apply(entry: CallEntry): void {
    if (entry.type === "wait.started") this.#started = entry;
    else if (entry.type === "wait.answered") {
      const signals = this.run.history.signals as Map<string, Signal>;
      const { payload, sender } = signals.get(entry.key) as Signal;
      signals.delete(entry.key);
      // Live this is done already. On replay it makes the races end after the same number of ticks.
      this.promise.interest.winRaces();
      this.succeed({ payload, sender }, entry.at);
    } else this.succeed({ timedOut: true }, entry.at);
  }
}
