/** The experiments of each Loom in this process. Defining one again, as a hot reload does, replaces its parts. */

import type { Policy } from "../../learning/index.ts";
import type { Loom } from "../../runtime/api.ts";
import type { Flow } from "../../runtime/flow.ts";
import type { SignalBatch } from "../../signals/signal.ts";
import type { SignalIngestor } from "../signal-ingestor.ts";
import { type AssignmentInput, assignmentFlow, type Chooser } from "./assignment.ts";
import { checkUnchanged, type WantedDefinition } from "./definition.ts";

interface Parts {
  readonly definition: WantedDefinition;
  readonly variants: readonly string[];
  readonly policy: Policy<string>;
  readonly ingestor: SignalIngestor;
}

interface Installed extends Parts {
  readonly flow: Flow<AssignmentInput, string>;
}

/** Kept on the Loom, because a bundler may load this module for pages, for routes, and again after each edit. */
const EXPERIMENTS = Symbol.for("loom-runtime.experiments");

type Host = Loom & { [EXPERIMENTS]?: Map<unknown, Installed> };

/** Registers the flow that assigns, and gives an endpoint that serves every experiment on the Loom. */
export function install(
  loom: Host,
  parts: Parts,
): { flow: Installed["flow"]; endpoint: Pick<SignalIngestor, "ingest"> } {
  const { name } = parts.definition;
  const all = loom[EXPERIMENTS] ?? new Map<unknown, Installed>();
  const earlier = all.get(name);
  if (earlier) checkUnchanged(earlier.definition, parts.definition);
  const flow = earlier?.flow ?? assignmentFlow(name, parts.variants, () => all.get(name) as Chooser);
  loom.register(flow);
  loom[EXPERIMENTS] = all.set(name, { ...parts, flow });
  return {
    flow,
    endpoint: {
      // The bare 204 would hide a batch that was sent to the wrong experiment's handler.
      ingest(request) {
        const named = (request.raw as Partial<SignalBatch> | null | undefined)?.view?.experienceId;
        return (all.get(named) ?? parts).ingestor.ingest(request);
      },
    },
  };
}
