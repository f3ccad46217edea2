import type { NewEvent } from "../../log/store.ts";
import { newExecutionId, newSeed } from "../chance.ts";
import { encode, encodeFailure } from "../codec.ts";
import { type AnyFlow, checkFlow } from "../flow.ts";
import { enqueue, readEnding, type Started, settledBy } from "../lifecycle.ts";
import { Call } from "../replay/call.ts";
import type { FlowRun } from "../replay/flow-run.ts";
import type { CallEntry } from "../replay/history.ts";
import type { Execution } from "../worker/execution.ts";

export class ChildCall<Result> extends Call<Result> {
  readonly kind = "child";
  readonly #started: Started;
  readonly #data: string;
  #childId: string | undefined;

  constructor(run: FlowRun, flow: AnyFlow, input: unknown) {
    checkFlow(flow);
    super(run, flow.name);
    const { principal } = run.history.started;
    const parent = { executionId: run.id, id: this.id };
    this.#started = { flow: flow.name, version: flow.version, input, seed: newSeed(), principal, parent };
    this.#data = encode(this.#started, `The input of child "${this.id}"`);
  }

  begin(execution: Execution): void {
    const { id } = this;
    const resumed = this.#childId !== undefined;
    const childId = this.#childId ?? newExecutionId();
    execution.waits.expectChild(childId, (ending) => this.#ended(execution, childId, ending));
    if (!resumed) {
      // The child is created in the commit that records it, so there is never one without the other.
      const at = execution.after(0);
      execution.record("child.started", JSON.stringify({ id, childId, flow: this.#started.flow }));
      execution.journal.spawn(
        enqueue(childId, this.#started, [{ type: "execution.started", at, data: this.#data }], at),
      );
    } else if (this.run.history.era) {
      // After a retry the child's report may have been used up by the attempt that failed.
      execution.lookUp(readEnding(execution.host.store, childId), (ending) => {
        if (ending && ending.type !== "execution.halted") execution.waits.childEnded(childId, ending);
      });
    }
  }

  apply(entry: CallEntry): void {
    if (entry.type === "child.started") this.#childId = entry.childId;
    else if (entry.type === "child.completed") this.succeed(entry.value as Result, entry.at);
    else if (entry.type === "child.failed") this.fail(entry.error, entry.at);
  }

  #ended(execution: Execution, childId: string, ending: NewEvent): void {
    const { id } = this;
    const settled = settledBy(childId, ending);
    try {
      if (!settled.ok) throw settled.error;
      execution.complete(this, "child.completed", encode({ id, value: settled.value }, `The result of child "${id}"`));
    } catch (error) {
      execution.complete(this, "child.failed", encodeFailure({ id, error }));
    }
  }
}
