import type { Loom } from "../../runtime/api.ts";
import type { SignalBatch } from "../../signals/signal.ts";
import type { SignalIngestor } from "../signal-ingestor.ts";

const ingestorsByLoom = new WeakMap<Loom, Map<unknown, SignalIngestor>>();

/** Lets any experiment's handler serve all on its Loom. The bare 204 would hide a batch sent to the wrong one. */
export function sharedEndpoint(loom: Loom, name: string, own: SignalIngestor): Pick<SignalIngestor, "ingest"> {
  const ingestors = ingestorsByLoom.get(loom) ?? new Map<unknown, SignalIngestor>();
  ingestorsByLoom.set(loom, ingestors.set(name, own));
  return {
    ingest(request) {
      const named = (request.raw as Partial<SignalBatch> | null | undefined)?.view?.experienceId;
      return (ingestors.get(named) ?? own).ingest(request);
    },
  };
}
