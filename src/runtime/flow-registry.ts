import { InvalidInputError } from "./errors.ts";
import { type AnyFlow, checkFlow } from "./flow.ts";

/** The flows that a process knows, by name and version. */
export class FlowRegistry {
  readonly all: AnyFlow[] = [];

  constructor(flows: readonly AnyFlow[]) {
    for (const flow of flows) {
      if (this.set(flow) === flow) continue;
      throw new InvalidInputError(
        `Two flows are named "${flow.name}", version ${flow.version}. Give one another name or version.`,
      );
    }
  }

  /** Returns the flow that had this name and version first: the one replaced, or else `flow`. */
  set(flow: AnyFlow): AnyFlow {
    checkFlow(flow);
    const known = this.find(flow.name, flow.version);
    this.all[known ? this.all.indexOf(known) : this.all.length] = flow;
    return known ?? flow;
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
