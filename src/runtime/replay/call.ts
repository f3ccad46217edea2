import type { Execution } from "../worker/execution.ts";
import { CallPromise, markHandled } from "./call-promise.ts";
import type { FlowRun } from "./flow-run.ts";
import type { CallEntry } from "./history.ts";
import { Interest } from "./interest.ts";

/** The part of an event's type before the dot. */
export type CallKind = "step" | "decision" | "sleep" | "wait" | "child" | "pin" | "note" | "outcome";

/** One use of `ctx`. It learns its result from events alone, so live and replayed it behaves the same. */
export abstract class Call<Value = unknown> {
  abstract readonly kind: CallKind;
  readonly id: string;
  readonly promise: CallPromise<Value>;
  protected readonly run: FlowRun;
  #resolve!: (value: Value) => void;
  #reject!: (error: unknown) => void;

  constructor(run: FlowRun, name: string) {
    this.run = run;
    this.id = run.claimId(name);
    this.promise = new CallPromise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.promise.interest = new Interest(run);
  }

  /** Does the work, or what the history has left of it. Never called while there is history to replay. */
  abstract begin(execution: Execution): void;

  /** Takes in one of its own events. */
  abstract apply(entry: CallEntry): void;

  /** The execution has stopped running here. */
  abort(_reason: unknown): void {}

  protected succeed(value: Value, at: number): void {
    this.run.delivered(this, at);
    this.#resolve(value);
  }

  protected fail(error: unknown, at: number): void {
    this.run.delivered(this, at, { error });
    markHandled(this.promise);
    this.#reject(error);
  }
}
