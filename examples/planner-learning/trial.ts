import { createLoom, defineFlow, executionAccessPolicy, type Loom } from "loom-runtime";
import { SignalCollector } from "loom-runtime/browser";
import { type Policy, seededRandom } from "loom-runtime/learning";
import {
  compileExperience,
  DecisionLinks,
  type Experience,
  eventStoreLineageStore,
  linkFromLedger,
  type MayView,
  ProvenanceLedger,
  plannerProvenance,
  SeenLog,
  type Settlement,
  SignalIngestor,
  seenLogExposure,
  settleRewards,
  unitAlias,
  type Viewer,
  VoteLedger,
  visibleNodes,
} from "loom-runtime/ui";
import { createPlanner, sources } from "./planner.ts";
import { simulateVisit } from "./simulated-viewer.ts";

export const REWARD_ID = "default";
const USERS = 200;
const TENANT = "acme";
/** Fixed, so that every run splits the users alike. A real key is a secret. */
const pseudonymKey = "planner-learning-example-key";

/** One user in ten may see what things cost. */
const mayView: MayView<Viewer> = ({ source }, { id }) => source !== "spend" || id.endsWith("0");

export function openLedger(loom: Loom): VoteLedger {
  return new VoteLedger({ log: eventStoreLineageStore(loom.store), pseudonymKey, outcomes: ["task-approved"] });
}

export interface Trial {
  readonly loom: Loom;
  readonly settlement: Settlement;
}

/** Steps 1 to 4, in a store of their own. Close `loom` when done. */
export async function runTrial(policy: Policy): Promise<Trial> {
  const planner = createPlanner(policy);
  const turn = defineFlow("plan", (ctx, unit: string) => planner.plan(ctx, { goal: "Is the service healthy?", unit }));
  const access = executionAccessPolicy({ rules: { annotate: "tenant" } });
  const loom = await createLoom({ store: ":memory:", flows: [turn], access });

  const pages = new Map<string, Experience>();
  const links = new DecisionLinks({
    store: loom.store,
    visibleTo: (viewer, _, view) => visibleNodes(pages.get(view.experienceId) as Experience, { viewer, mayView }),
  });
  const seen = new SeenLog({ store: loom.store, pseudonymKey });
  const ledger = openLedger(loom);
  const ingestor = new SignalIngestor({ links, ledger, exposure: seenLogExposure(seen, { versionIsEnough: false }) });

  async function serve(user: number): Promise<void> {
    const viewer = { id: `user-${user}`, tenant: TENANT };

    // 1. The policy picks a variant for a pseudonym. The owner is that pseudonym too, as the log keeps it for good.
    const unit = unitAlias(pseudonymKey, viewer.id);
    const result = await loom.run(turn, unit, { principal: { id: unit, tenant: TENANT } });

    // 2. Provenance says which decision wrote each node, and the link says so to the ingestor.
    const { experience } = result;
    const provenance = new ProvenanceLedger().record(experience, plannerProvenance(result));
    await links.register(experience.id, experience.versionHash, linkFromLedger(provenance, { tenant: TENANT }));
    pages.set(experience.id, experience);

    // 3. The viewer is served what they may see, and reacts to it.
    const { surface, nodes } = await compileExperience(experience, { viewer, sources, mayView, pseudonymKey });
    await seen.record(viewer, surface.view, { nodes });
    const collector = new SignalCollector({ view: surface.view, send: (raw) => ingestor.ingest({ viewer, raw }) });
    await simulateVisit(surface, collector, seededRandom(user));
  }
  for (let user = 0; user < USERS; user++) await serve(user);

  // 4. The close turns each decision's votes into one late reward.
  const settlement = await settleRewards({
    ledger,
    runtime: loom,
    decisions: links.decisions({ olderThan: 0 }),
    rewardId: REWARD_ID,
    closeId: "end-of-trial",
    authorize: () => ({ id: "reward-pipeline", tenant: TENANT }),
  });
  return { loom, settlement };
}
