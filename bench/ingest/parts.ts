import type { EventStore } from "loom-runtime";
import {
  DecisionLinks,
  type ExposureCheck,
  eventStoreLineageStore,
  SignalIngestor,
  type View,
  VoteLedger,
} from "loom-runtime/ui";
import { NODES, OUTCOMES, pseudonymKey } from "./traffic.ts";

export interface Parts {
  readonly ingestor: SignalIngestor;
  /** Registers a view whose nodes all belong to one decision of its own. */
  link(experienceId: string): Promise<View>;
}

export function partsOn(store: EventStore, exposure: ExposureCheck | "client-claimed"): Parts {
  const links = new DecisionLinks({ store, visibleTo: () => NODES });
  const ledger = new VoteLedger({ log: eventStoreLineageStore(store), pseudonymKey, outcomes: OUTCOMES });
  return {
    ingestor: new SignalIngestor({ links, ledger, exposure }),
    async link(experienceId: string): Promise<View> {
      const decision = { executionId: experienceId, decisionId: "variant" };
      const nodes = Object.fromEntries(NODES.map((node) => [node, decision]));
      await links.register(experienceId, "9f2c", { tenant: "acme", nodes });
      return { experienceId, versionHash: "9f2c" };
    },
  };
}
