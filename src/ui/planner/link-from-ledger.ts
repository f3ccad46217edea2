import { InvalidInputError } from "../../runtime/errors.ts";
import { checkName } from "../../runtime/limits.ts";
import type { DecisionLink, DecisionRef } from "../decision-links.ts";
import type { Provenance, ProvenanceLedger } from "./provenance.ts";

export interface LinkOptions {
  readonly tenant: string;
  /** Finds the execution of a decision whose provenance names none. `plannerProvenance` always names it. */
  readonly executionOf?: (decisionId: string) => string | undefined;
}

/**
 * Says which decision earns each node's signals in the ledger's latest version.
 *
 * @example
 * await links.register(experience.id, experience.versionHash, linkFromLedger(ledger, { tenant }));
 */
export function linkFromLedger(ledger: ProvenanceLedger, options: LinkOptions): DecisionLink {
  checkName("A link's tenant", options?.tenant);
  const { tenant, executionOf } = options;
  if (!ledger?.latest) throw new InvalidInputError("The ledger is empty. Record an experience before linking it.");

  function decisionsOf({ policyDecisionId: decisionId, executionId }: Provenance): DecisionRef[] {
    if (decisionId === undefined) return [];
    const found = executionId ?? executionOf?.(decisionId);
    if (found !== undefined) return [{ executionId: found, decisionId }];
    throw new InvalidInputError(`Decision "${decisionId}" has no execution. Give its provenance an executionId.`);
  }

  const nodes = ledger.entries().flatMap(({ node, provenance }) => decisionsOf(provenance).map((ref) => [node, ref]));
  // A turn that left the page as it was made a choice too, and would otherwise never be rewarded.
  return { tenant, nodes: Object.fromEntries(nodes), decisions: decisionsOf(ledger.latest.provenance) };
}
