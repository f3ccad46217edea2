import { InvalidInputError, StoreFormatError } from "../../runtime/errors.ts";
import { checkName, show } from "../../runtime/limits.ts";
import type { Experience } from "../../signals/experience.ts";
import type { View } from "../../signals/signal.ts";
import { contentHash, viewOf, walk } from "./experience.ts";
import type { PlanResult } from "./reference-planner.ts";

/** Who wrote a node. */
export interface Provenance {
  /** A model's id, or any name for a person or program. */
  readonly author: string;
  readonly executionId?: string;
  /** The learnable decision in that execution. Without one, the node's signals reward nothing. */
  readonly policyDecisionId?: string;
  readonly variant?: string;
}

export interface ProvenanceEntry {
  readonly node: string;
  /** Changes when the node's content or place does. */
  readonly fingerprint: string;
  readonly provenance: Provenance;
}

/** The version recorded last, and who recorded it. */
export interface LatestVersion {
  readonly view: View;
  readonly provenance: Provenance;
}

export interface ProvenanceSnapshot {
  readonly format: 1;
  readonly latest?: LatestVersion;
  readonly entries: readonly ProvenanceEntry[];
}

export function plannerProvenance({ report }: PlanResult): Provenance {
  const { model, executionId, variant } = report;
  return {
    author: model,
    executionId,
    ...(variant && { policyDecisionId: variant.decisionId, variant: variant.name }),
  };
}

/**
 * Says who wrote each node of one page, as it is revised. A node stays its writer's until a later version
 * changes it or moves it to another container. The ledger is plain JSON: store it beside the page.
 *
 * @example
 * const ledger = new ProvenanceLedger().record(result.experience, plannerProvenance(result));
 */
export class ProvenanceLedger {
  #latest: LatestVersion | undefined;
  #entries: Map<string, ProvenanceEntry>;

  constructor(snapshot: ProvenanceSnapshot = { format: 1, entries: [] }) {
    if (snapshot?.format > 1) {
      throw new StoreFormatError(
        `This provenance has format ${snapshot.format}, which is newer. Upgrade loom-runtime.`,
      );
    }
    if (snapshot?.format !== 1 || !Array.isArray(snapshot.entries)) {
      throw new InvalidInputError(`Expected what a ProvenanceLedger's toJSON() gave, but got ${show(snapshot)}.`);
    }
    this.#latest = snapshot.latest;
    this.#entries = new Map(snapshot.entries.map((entry) => [entry.node, entry]));
  }

  get latest(): LatestVersion | undefined {
    return this.#latest;
  }

  /** Makes `experience` the current version, and credits `provenance` with all that is new in it. */
  record(experience: Experience, provenance: Provenance): this {
    checkName("A provenance's author", provenance?.author);
    const writer = Object.freeze({ ...provenance });
    const entries = new Map<string, ProvenanceEntry>();
    for (const [node, ancestors] of walk(experience.root)) {
      const content = "children" in node ? node.children.map(({ id }) => id) : (node.source ?? node.text);
      const fingerprint = contentHash([ancestors.map(({ role, id }) => [role, id]), node.role, node.title, content]);
      const earlier = this.#entries.get(node.id);
      const unchanged = earlier?.fingerprint === fingerprint;
      entries.set(node.id, unchanged ? earlier : { node: node.id, fingerprint, provenance: writer });
    }
    this.#entries = entries;
    this.#latest = { view: viewOf(experience), provenance: writer };
    return this;
  }

  /** Who wrote this node of the current version. */
  of(node: string): Provenance | undefined {
    return this.#entries.get(node)?.provenance;
  }

  /** The current version's nodes, in reading order. */
  entries(): ProvenanceEntry[] {
    return [...this.#entries.values()];
  }

  toJSON(): ProvenanceSnapshot {
    return { format: 1, latest: this.#latest, entries: this.entries() };
  }
}
