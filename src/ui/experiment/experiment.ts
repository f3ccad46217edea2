import { thresholdsOf } from "../../learning/gate.ts";
import { checkPolicy, type GateThresholds, type Policy } from "../../learning/index.ts";
import { uniform } from "../../policies/index.ts";
import type { Loom } from "../../runtime/api.ts";
import { checkJsonObject } from "../../runtime/codec.ts";
import { InvalidInputError } from "../../runtime/errors.ts";
import type { Context } from "../../runtime/events.ts";
import { checkName, show } from "../../runtime/limits.ts";
import type { View } from "../../signals/signal.ts";
import { checkKeyPart, checkTokens, sortedSet } from "../checks.ts";
import type { DecisionRef } from "../decision-links.ts";
import type { ReportOptions, VariantsReport } from "../evaluate-variants.ts";
import { seenLogExposure } from "../exposure.ts";
import { type KeyOptions, keyRing, type Pseudonyms } from "../pseudonyms.ts";
import { defaultReward } from "../reward.ts";
import { SeenLog } from "../seen-log.ts";
import { settleRewards } from "../settle-rewards.ts";
import type { Settlement } from "../settlement.ts";
import { type SignalHandlerOptions, signalHandler } from "../signal-handler.ts";
import { SignalIngestor } from "../signal-ingestor.ts";
import { identityOf, type Viewer } from "../viewer.ts";
import type { RateOptions } from "../viewer-budget.ts";
import type { VoteSummary } from "../vote-fold.ts";
import { VoteLedger } from "../vote-ledger.ts";
import { eventStoreLineageStore, type RewardWeights } from "../vote-log.ts";
import { variantOf } from "./assignment.ts";
import { define, executionPrefix } from "./definition.ts";
import { install } from "./installed.ts";
import { PageLinks } from "./page-links.ts";
import { experimentReport } from "./report.ts";
import { settleDue } from "./settle-due.ts";

export interface ExperimentOptions<Variant extends string> extends KeyOptions, RateOptions, SignalHandlerOptions {
  /** Also the name of its decision. Its variants, outcomes and weights are fixed once it is first used. */
  readonly name: string;
  readonly variants: readonly Variant[];
  readonly outcomes?: readonly string[];
  /** Chooses for each new viewer. Default: every variant alike. */
  readonly policy?: Policy<NoInfer<Variant>> | Policy<string>;
  readonly weights?: Partial<RewardWeights>;
  readonly thresholds?: GateThresholds;
}

export interface AssignOptions<Variant extends string> {
  /** The `data-loom-node` ids on this viewer's page. Signals about any other earn nothing. */
  readonly nodes?: readonly string[] | ((variant: Variant) => readonly string[]);
  /** Given to the policy and logged on the first visit, so keep personal data out of it. */
  readonly context?: Context;
}

export interface Experiment<Variant extends string = string> {
  /** Decides on a first visit, links, and records the view. Give `view` to the page's `SignalCollector`. */
  assign(viewer: Viewer, options?: AssignOptions<Variant>): Promise<{ variant: Variant; view: View }>;
  handle(request: Request, viewer: Viewer | null | undefined): Promise<Response>;
  /** Rewards each viewer who was first served at least `olderThan` milliseconds ago. Their later signals do not count. */
  settle(options: { readonly olderThan: number }): Promise<Settlement>;
  report(options?: ReportOptions): Promise<VariantsReport<Variant>>;
  /** One viewer's votes so far. */
  summary(viewer: Viewer): Promise<VoteSummary>;
  /** Erases what this viewer was shown. Their decision and votes stay, under pseudonyms. */
  erase(viewer: Viewer): Promise<void>;
}

/** Each viewer is a decision here, so the ledger remembers many small ones. */
const ACTIVE_VIEWERS = 32_768;

/**
 * The whole loop for a page with its own markup. Each viewer gets one decision, so they keep their
 * variant and count as one unit however often they return.
 *
 * @example
 * const layout = experiment(loom, { name: "layout", variants: ["flat", "tabs"], outcomes: ["task-approved"], pseudonymKey });
 * const { variant, view } = await layout.assign(viewer, { nodes: ["chart", "table"] });
 */
export function experiment<const Variant extends string>(
  loom: Loom,
  options: ExperimentOptions<Variant>,
): Experiment<Variant> {
  const { name, variants, outcomes, pseudonymKey, previousKeys, rateLimit, rateWindowMs, policy = uniform() } = options;
  checkKeyPart("An experiment's name", name);
  checkVariants(variants);
  checkPolicy("An experiment's policy", policy);
  const { store } = loom;
  const keys = keyRing(options);
  const reward = defaultReward(options.weights);
  const log = eventStoreLineageStore(store);
  const ledger = new VoteLedger({
    log,
    pseudonymKey,
    previousKeys,
    outcomes,
    clock: () => store.now(),
    cachedDecisions: ACTIVE_VIEWERS,
  });
  const definition = {
    name,
    variants: sortedSet(variants),
    outcomes: ledger.spec.outcomes,
    weights: reward.weights,
    thresholds: thresholdsOf(options.thresholds),
  };
  let defining: Promise<Pseudonyms> | undefined;
  const defined = (): Promise<Pseudonyms> =>
    (defining ??= define(store, definition, keys).catch((error: unknown) => {
      defining = undefined;
      throw error;
    }));
  const decisionOf = async (viewer: Viewer): Promise<DecisionRef & { unit: string }> => {
    const unit = (await defined()).unit(`${name}:${identityOf(viewer)}`);
    return { executionId: executionPrefix(name) + unit, decisionId: name, unit };
  };

  const seenLog = new SeenLog({ store, pseudonymKey, previousKeys });
  const links = new PageLinks(store, name, decisionOf);
  const exposure = seenLogExposure(seenLog, { versionIsEnough: false });
  const ingestor = new SignalIngestor({ links, ledger, exposure, rateLimit, rateWindowMs });
  const parts = { definition, variants: [...variants], policy: policy as Policy<string>, ingestor };
  const { flow, endpoint } = install(loom, parts);
  const handle = signalHandler(endpoint, options);

  return {
    async assign(viewer, { nodes = [], context = {} } = {}): Promise<{ variant: Variant; view: View }> {
      // A first visit's context is stored, so one that no decision could take would fail this viewer for good.
      checkJsonObject("The context", context);
      if (typeof nodes !== "function") checkTokens("the nodes", nodes);
      const { executionId, unit } = await decisionOf(viewer);
      const variant = (await variantOf(loom, flow, executionId, { unit, context })) as Variant;
      const shown = typeof nodes === "function" ? nodes(variant) : nodes;
      checkTokens("the nodes", shown);
      const view = await links.register(viewer, variant, shown);
      await seenLog.record(viewer, view, { nodes: shown });
      return { variant, view };
    },
    handle: (request, viewer) => handle(request, viewer),
    async settle(options): Promise<Settlement> {
      await defined();
      const terms = {
        ledger,
        runtime: loom,
        reward,
        rewardId: name,
        closeId: "close",
        authorize: () => ({ system: true }),
      };
      return settleDue(loom, name, options?.olderThan, (decisions) => settleRewards({ ...terms, decisions }));
    },
    async report(options): Promise<VariantsReport<Variant>> {
      await defined();
      return (await experimentReport(loom, name, options)) as VariantsReport<Variant>;
    },
    summary: async (viewer) => ledger.summary(await decisionOf(viewer)),
    erase: (viewer) => seenLog.erase(viewer),
  };
}

function checkVariants(variants: readonly string[]): void {
  if (!Array.isArray(variants) || variants.length < 2 || new Set(variants).size < variants.length) {
    throw new InvalidInputError(`An experiment needs two or more distinct variants, but has ${show(variants)}.`);
  }
  for (const variant of variants) checkName("A variant", variant);
}
