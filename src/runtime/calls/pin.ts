import { checkName } from "../limits.ts";
import type { Served } from "../pin-history.ts";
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
    const read = ({ revision, manifest }: Served): void => {
      const fields = { id: this.id, name, revision };
      execution.complete(this, "pin.read", JSON.stringify(fields), { ...fields, manifest });
    };
    const served = execution.host.pins.current(name);
    if (served instanceof Promise) execution.lookUp(served, read);
    else read(served);
  }

  apply(entry: CallEntry & { readonly manifest?: object }): void {
    if (entry.type === "pin.read") this.succeed(entry.manifest as Manifest, entry.at);
  }
}
