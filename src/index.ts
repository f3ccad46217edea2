export type { ExecutionStatus } from "./log/execution-index.ts";
export { EXECUTION_STATUSES } from "./log/execution-index.ts";
export type { OpenOptions, PostgresPool, StoreLocation } from "./log/open-store.ts";
export { openStore } from "./log/open-store.ts";
export type {
  Append,
  AppendResult,
  EventStore,
  NewEvent,
  ReadOptions,
  ScannedStream,
  ScanOptions,
  StoredEvent,
  StreamSlice,
} from "./log/store.ts";
export type {
  AccessOptions,
  AccessPolicy,
  AccessRule,
  Caller,
  GuardedExecution,
  Permission,
} from "./runtime/access.ts";
export { executionAccessPolicy } from "./runtime/access.ts";
export type {
  EventFilter,
  ExecutionSummary,
  ForkOptions,
  LateOutcome,
  ListFilter,
  Loom,
  LoomOptions,
  PinEntry,
  PinOptions,
  ReplayVerdict,
  SignalOptions,
  StartOptions,
} from "./runtime/api.ts";
export { describeEvent } from "./runtime/describe-event.ts";
export {
  ClosedError,
  ContextMisuseError,
  ExecutionCancelledError,
  ExecutionConflictError,
  ExecutionDeniedError,
  ExecutionHaltedError,
  ExecutionNotFoundError,
  ExecutionNotTerminalError,
  ExecutionStateError,
  InvalidInputError,
  LimitExceededError,
  LoomError,
  OutcomeRefusedError,
  PinConflictError,
  StepTimeoutError,
  StoreFormatError,
  StoreUnavailableError,
  UnstorableValueError,
} from "./runtime/errors.ts";
export type {
  Context,
  EventSource,
  EventType,
  Json,
  LoomEvent,
  Overrides,
  PolicyStamp,
  Principal,
  Recorder,
} from "./runtime/events.ts";
export type {
  AnyFlow,
  DecideOptions,
  Flow,
  FlowContext,
  FlowOptions,
  Outcome,
  Received,
  RetryOptions,
  StepAttempt,
  StepOptions,
  TimedOut,
} from "./runtime/flow.ts";
export { defineFlow } from "./runtime/flow.ts";
export { LIMITS } from "./runtime/limits.ts";
export { createLoom } from "./runtime/loom.ts";
