import { InvalidInputError } from "./errors.ts";
import { type AnyFlow, checkFlow } from "./flow.ts";

/** The flows that a process knows, by name and version. */
export class FlowRegistry {
  readonly all: AnyFlow[] = [];

  add(flow: AnyFlow, replace: boolean): void {
    checkFlow(flow);
    const known = this.find(flow.name, flow.version);
    if (known && known !== flow && !replace) {
      throw new InvalidInputError(
        `Two flows are named "${flow.name}", version ${flow.version}. Give one another name or version, or for a hot reload use loom.register(flow, { replace: true }).`,
      );
    }
    this.all[known ? this.all.indexOf(known) : this.all.length] = flow;
  }

  find(name: string, version: string): AnyFlow | undefined {
    return this.all.find((flow) => flow.name === name && flow.version === version);
  }

  require(name: string, version: string): AnyFlow {
    const flow = this.find(name, version);
    if (flow) return flow;
    throw new InvalidInputError(
      `Flow "${name}", version ${version}, is not known here. Add it to createLoom({ flows }).`,
    );
  }
}
