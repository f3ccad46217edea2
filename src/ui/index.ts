export { ModelCallError } from "../runtime/json-model.ts";
export type {
  ContainerRole,
  DataNode,
  Experience,
  ExperienceNode,
  MetricData,
  Surface,
  SurfaceNode,
  TableData,
  TextNode,
  TrendData,
} from "../signals/experience.ts";
export type { Signal, SignalBatch, View } from "../signals/signal.ts";
export type { BatchValidation } from "../signals/validate.ts";
export { validateSignalBatch } from "../signals/validate.ts";
export type { DecisionLink, DecisionLinksOptions, DecisionRef, RegisteredLink, VisibleTo } from "./decision-links.ts";
export { DecisionLinks } from "./decision-links.ts";
export { ExperimentConflictError, ExperimentNotFoundError, LinkConflictError } from "./errors.ts";
export type { EvaluateVariantsOptions, ReportOptions, VariantRow, VariantsReport } from "./evaluate-variants.ts";
export { evaluateVariants } from "./evaluate-variants.ts";
export type { ExperimentDefinition } from "./experiment/definition.ts";
export { listExperiments } from "./experiment/definition.ts";
export type { AssignOptions, Experiment, ExperimentOptions } from "./experiment/experiment.ts";
export { experiment } from "./experiment/experiment.ts";
export { experimentReport } from "./experiment/report.ts";
export type { Exposed, ExposureCheck, ExposureQuery, SeenLogExposureOptions } from "./exposure.ts";
export { seenLogExposure } from "./exposure.ts";
export { PlanRejectedError } from "./planner/ask-for-tree.ts";
export type { DataSource, DataSources, NodeCatalogue } from "./planner/catalogue.ts";
export { EXPERIENCE_LIMITS, REFERENCE_CONTAINER_ROLES } from "./planner/catalogue.ts";
export type { Compiled, CompileOptions, MayView, VisibilityOptions } from "./planner/compile.ts";
export { compileExperience, visibleNodes } from "./planner/compile.ts";
export { createExperience } from "./planner/experience.ts";
export type { LinkOptions } from "./planner/link-from-ledger.ts";
export { linkFromLedger } from "./planner/link-from-ledger.ts";
export type { Provenance, ProvenanceEntry, ProvenanceSnapshot } from "./planner/provenance.ts";
export { ProvenanceLedger, plannerProvenance } from "./planner/provenance.ts";
export type {
  PlannerOptions,
  PlannerVariant,
  PlanReport,
  PlanRequest,
  PlanResult,
} from "./planner/reference-planner.ts";
export { ReferencePlanner } from "./planner/reference-planner.ts";
export type { TreeValidation } from "./planner/validate-tree.ts";
export { validateTree } from "./planner/validate-tree.ts";
export type { KeyOptions, PseudonymKey } from "./pseudonyms.ts";
export { unitAlias } from "./pseudonyms.ts";
export type { Reward } from "./reward.ts";
export { defaultReward } from "./reward.ts";
export type { SeenLogOptions, Showing } from "./seen-log.ts";
export { SeenLog } from "./seen-log.ts";
export type { SettleOptions } from "./settle-rewards.ts";
export { settleRewards } from "./settle-rewards.ts";
export type { RecordedReward, Settlement, Unsettled } from "./settlement.ts";
export type { SignalHandler, SignalHandlerOptions } from "./signal-handler.ts";
export { signalHandler } from "./signal-handler.ts";
export type { IngestRequest, IngestResult, LinkSource, Rejection, SignalIngestorOptions } from "./signal-ingestor.ts";
export { SignalIngestor } from "./signal-ingestor.ts";
export type { Audience, Viewer } from "./viewer.ts";
export type { Pool, VoteSummary } from "./vote-fold.ts";
export type { VoteLedgerOptions, VoteResult } from "./vote-ledger.ts";
export { VoteLedger } from "./vote-ledger.ts";
export type { RewardWeights, VoteEntry, VoteLog, VoteRange } from "./vote-log.ts";
export { eventStoreLineageStore, InMemoryVoteLog } from "./vote-log.ts";
