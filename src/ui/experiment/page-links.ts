import type { EventStore } from "../../log/store.ts";
import type { View } from "../../signals/signal.ts";
import { sortedSet } from "../checks.ts";
import { DecisionLinks, type DecisionRef, type RegisteredLink } from "../decision-links.ts";
import { digest } from "../records.ts";
import type { LinkSource } from "../signal-ingestor.ts";
import type { Viewer } from "../viewer.ts";
import { flowName } from "./definition.ts";

/**
 * An experiment's viewers see the same few pages, each by a decision of their own. So a page is linked
 * once, to the experiment as a whole, and the viewer's decision is put in when the link is looked up.
 */
export class PageLinks implements LinkSource {
  readonly #name: string;
  readonly #links: DecisionLinks;
  readonly #decisionOf: (viewer: Viewer) => Promise<DecisionRef>;

  constructor(store: EventStore, name: string, decisionOf: (viewer: Viewer) => Promise<DecisionRef>) {
    this.#name = name;
    // A page's nodes are those that the host served, and the seen log says to whom.
    this.#links = new DecisionLinks({ store, visibleTo: "everyone", namespace: "experiments" });
    this.#decisionOf = decisionOf;
  }

  async register(viewer: Viewer, variant: string, nodes: readonly string[]): Promise<View> {
    const view = { experienceId: this.#name, versionHash: digest(JSON.stringify([variant, sortedSet(nodes)])) };
    if (await this.#links.find(viewer, view)) return view;
    const whole = { executionId: flowName(this.#name), decisionId: this.#name };
    await this.#links.register(view.experienceId, view.versionHash, {
      tenant: viewer.tenant,
      decisions: [whole],
      nodes: Object.fromEntries(nodes.map((node) => [node, whole])),
    });
    return view;
  }

  async find(viewer: Viewer, view: View): Promise<RegisteredLink | undefined> {
    const page = view.experienceId === this.#name ? await this.#links.find(viewer, view) : undefined;
    if (!page) return undefined;
    const own = await this.#decisionOf(viewer);
    return { decisions: [own], nodes: { size: page.nodes.size, get: (node) => page.nodes.get(node) && own } };
  }

  async visibleNodes(): Promise<undefined> {
    return undefined;
  }
}
