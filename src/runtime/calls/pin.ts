import { checkName } from "../limits.ts";
import { Call } from "../replay/call.ts";
import type { FlowRun } from "../replay/flow-run.ts";
import type { CallEntry } from "../replay/history.ts";
import type { Execution } from "../worker/execution.ts";

/** Records only which revision was read. A pin history never changes, so that is enough to replay from. */
export class PinCall<Manifest> extends Call<Manifest | undefined> {
  readonly kind = "pin";
  readonly #name: string;

  constructor(run: FlowRun, name: string) {
    checkName("A pin's name", name);
    super(run, `(pin) ${name}`);
    this.#name = name;
  }

  begin(execution: Execution): void {
    const name = this.#name;
    const read = (revision: number): void =>
      execution.complete(this, "pin.read", JSON.stringify({ id: this.id, name, revision }));
    const revision = this.run.pins.currentRevision(name);
    if (typeof revision === "number") read(revision);
    else execution.lookUp(revision, read);
  }

  apply(entry: CallEntry): void {
    if (entry.type === "pin.read")
      this.succeed(this.run.pins.manifestAt(entry.name, entry.revision) as Manifest, entry.at);
  }
}
