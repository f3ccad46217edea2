import { encode } from "../codec.ts";
import { Call } from "../replay/call.ts";
import type { FlowRun } from "../replay/flow-run.ts";
import type { Execution } from "../worker/execution.ts";

/** A record that the flow does not wait for: a note or an outcome. */
export class NoteCall extends Call<void> {
  readonly kind: "note" | "outcome";
  readonly #data: string;

  constructor(run: FlowRun, kind: "note" | "outcome", name: string, fields: object) {
    super(run, name);
    this.kind = kind;
    this.#data = encode({ id: this.id, ...fields }, `Note "${name}"`);
  }

  begin(execution: Execution): void {
    execution.record(`${this.kind}.recorded`, this.#data);
    this.apply();
  }

  apply(): void {
    this.run.pending.delete(this.id);
  }
}
