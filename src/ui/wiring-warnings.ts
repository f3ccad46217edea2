import type { Rejection } from "./signal-ingestor.ts";

type Reason = Rejection["reason"] | "no-viewer";

const REMEDIES: Partial<Record<Reason, string>> = {
  "no-viewer": "Check that the session's cookie reaches this route.",
  "unknown-view": "Give the collector the view that the server linked for this tenant.",
  "unknown-node": "List every data-loom-node id in assign's nodes, or in the link.",
  unexposed: "Record the view for the same viewer, and under the same key, as this route has.",
  "unknown-outcome": "List every name that the page reports in outcomes.",
  "unknown-key": "Put the earlier pseudonymKey in previousKeys.",
  capacity: "Settle the decision, or raise maxEntriesPerDecision.",
};

/** A page that is wired wrongly gets the same 204 as any other, so without this it would score 0 in silence. */
export function wiringWarnings(): (reason: Reason) => void {
  const told = new Set<Reason>();
  return (reason) => {
    if (!REMEDIES[reason] || told.has(reason)) return;
    told.add(reason);
    process.emitWarning(
      `A signal was dropped (${reason}). ${REMEDIES[reason]} Pass onResult to hear of each one in place of this warning.`,
      "LoomWarning",
    );
  };
}
