export { InvalidInputError, LimitExceededError, LoomError, messageOf } from "../runtime/errors.ts";
export type { Context, Json } from "../runtime/events.ts";
export { checkName, checkNumber, show } from "../runtime/limits.ts";
export { choiceProblem, indexOfAction, probabilitiesProblem, propensityProblem } from "../runtime/propensity.ts";
export type { CreditOptions } from "./credit.ts";
export type { DecideWithPolicyOptions } from "./decide.ts";
export { decideWithPolicy, drawFromPolicy } from "./decide.ts";
export type { Evaluator, StreamedEvaluationOptions } from "./evaluate.ts";
export { createEvaluator, evaluatePolicies, evaluatePolicy } from "./evaluate.ts";
export type { Events } from "./event-pages.ts";
export type { Ending } from "./execution-trees.ts";
export type { GateThresholds, Verdict } from "./gate.ts";
export { promotionGate } from "./gate.ts";
export type { ManifestOptions, PolicyManifest } from "./manifest.ts";
export { policyManifest, readManifest } from "./manifest.ts";
export { pagesOf } from "./pages.ts";
export type { Choice, Draw, Policy } from "./policy.ts";
export { checkPolicy } from "./policy.ts";
export { seededRandom } from "./random.ts";
export type {
  Checks,
  EvaluationOptions,
  EvaluationReport,
  Interval,
  PolicyIdentity,
  RewardCoverage,
  Skipped,
} from "./report.ts";
export { refuseUnknownOptions } from "./settings.ts";
export { sortedJson } from "./sorted-json.ts";
export { summarizeLog, summarizeTrajectories } from "./summarize.ts";
export type { ActionSummary, DecisionSummary, FailingCheck, LogSummary, SummaryOptions, Traffic } from "./summary.ts";
export type { TrajectoryStream } from "./trajectories.ts";
export { trajectories } from "./trajectories.ts";
export type { Step, Trajectory, TrajectoryPages, TrajectorySource } from "./trajectory.ts";
export { formatCount } from "./wording.ts";
