export type { Call, LanguageModel, ModelOptions, ReportedUsage } from "../runtime/json-model.ts";
export { ModelCallError } from "../runtime/json-model.ts";
export type {
  AnswerOptions,
  AnswerOutcome,
  AnswerResult,
  ApprovalFilter,
  ApprovalRef,
  ApproveOptions,
  DenyOptions,
  PendingApproval,
} from "./approvals.ts";
export { approve, deny, pendingApprovals } from "./approvals.ts";
export type {
  Budget,
  LoopStop,
  LoopStopBudgetUnobservable,
  LoopStopMaxInputTokens,
  Usage,
} from "./budget.ts";
export { addUsage, NO_USAGE } from "./budget.ts";
export type { DemonstrationOptions } from "./demonstrations.ts";
export { demonstratedConfidence, demonstrations } from "./demonstrations.ts";
export type { RunResult, StopReason } from "./governed-run.ts";
export { governedRun } from "./governed-run.ts";
export type { Action, EffectAttempt, Frontier, Governor, Proposal } from "./governor.ts";
export { defineGovernor } from "./governor.ts";
export type { TurnSummary } from "./journal.ts";
export { isRunRecord, readRunRecord, readTurns } from "./journal.ts";
export { jsonText } from "./json-text.ts";
export { RUN_LIMITS } from "./limits.ts";
export { modelArguments, reasoningModel } from "./model-strategies.ts";
export type { GovernedRunOptions } from "./options.ts";
export type { CommandResult, RunCommand, RunCommandType, RunError, RunEvent } from "./record/commands.ts";
export type {
  ActionCatalogue,
  ArgumentRequest,
  CatalogueEntry,
  CatalogueEntryStatus,
  CatalogueRow,
  Selection,
  SelectionRecord,
  SelectionRecordRow,
  SelectionRow,
  SelectionState,
  SelectionStrategy,
} from "./record/entities.ts";
export {
  ArgumentRequestId,
  CatalogueId,
  CommissionRunId,
  SelectionId,
  SelectionRecordId,
  TurnId,
} from "./record/ids.ts";
export { RunRecord } from "./record/run-record.ts";
export type { FastTypedOptions, HybridOptions, RuleAnswer, Selector, SingleSelector } from "./selectors.ts";
export { fastTyped, hybrid, rule } from "./selectors.ts";
export type {
  ArgumentGenerator,
  ArgumentTask,
  Catalogue,
  OfferedAction,
  PastTurn,
  Situation,
  TurnOutcome,
} from "./situation.ts";
