/** Everything that an execution's stream can hold. These shapes are part of the stored format. */

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };

/** What was seen when a choice was made. Plain JSON, so that any tool can learn from it. */
export type Context = { readonly [key: string]: Json | undefined };

export interface Principal {
  readonly id: string;
  readonly tenant: string;
}

/** Which policy made a choice, and how likely it was to. `probabilities` lines up with the alternatives. */
export interface PolicyStamp {
  readonly id: string;
  readonly version: string;
  readonly propensity?: number;
  readonly probabilities?: readonly number[];
}

/** Who recorded an outcome. The runtime sets it, and flow code is always `"flow"`. */
export type Recorder = "flow" | "host" | Principal;

/** Choices to take in place of a decider's, by decision id. */
export type Overrides = Readonly<Record<string, unknown>>;

/** What a flow did on being given the result of the call `after`. */
export interface Turn {
  readonly after: string;
  /** Each call's id, and how many retries the execution had had when it first made that call. */
  readonly calls: readonly (readonly [id: string, retries: number])[];
  /** What its random values were derived from. */
  readonly draws: readonly string[];
}

/** An `id` is the name of a `ctx` call, with `#2`, `#3` and so on after the name's first use. */
export interface EventFields {
  "execution.started": {
    flow: string;
    version: string;
    input?: unknown;
    /** The source of `ctx.random`, `ctx.uuid` and idempotency keys. */
    seed: string;
    principal?: Principal;
    override?: Overrides;
    /** The parent execution, and the id of its `ctx.child` call. */
    parent?: { executionId: string; id: string };
  };
  /** What stands before this event was copied from the execution `from`. */
  "execution.forked": { from: string; seed: string };
  "execution.completed": { result?: unknown };
  /** A retry runs the failed calls in `undo` again. `kept` is what other branches went on to do meanwhile. */
  "execution.failed": { error?: unknown; undo?: readonly string[]; kept?: readonly Turn[] };
  "execution.cancelled": { by?: Principal };
  "execution.halted": { reason: string };
  /** The calls in `undo` and those that followed from them run again. Of two records with one id, the later counts. */
  "execution.retried": { undo?: readonly string[] };
  "execution.compacted": Record<never, never>;
  "decision.recorded": {
    id: string;
    name: string;
    choice?: unknown;
    context?: Context;
    alternatives?: readonly unknown[];
    /** Absent when the choice was overridden, or no policy was named. */
    policy?: PolicyStamp;
    unit?: string;
    overridden?: true;
  };
  "decision.failed": { id: string; error?: unknown };
  /** Of several with one `decisionId` and `key`, the latest counts. `id` is set by `ctx.outcome` alone. */
  "outcome.recorded": { id?: string; decisionId?: string; key: string; score: number; success?: boolean; by: Recorder };
  /** Compaction removes `value`. */
  "step.completed": { id: string; value?: unknown };
  "step.retrying": { id: string; attempt: number; error?: unknown; memo?: unknown; wakeAt: number };
  "step.failed": { id: string; attempt: number; error?: unknown; memo?: unknown };
  "sleep.started": { id: string; wakeAt: number };
  "sleep.ended": { id: string };
  "signal.received": { key: string; name: string; payload?: unknown; sender?: Principal; sentAt: number };
  "wait.started": { id: string; name: string; wakeAt?: number };
  /** `key` names the signal that it took. */
  "wait.answered": { id: string; key: string };
  "wait.expired": { id: string };
  "child.started": { id: string; childId: string; flow: string };
  "child.completed": { id: string; value?: unknown };
  "child.failed": { id: string; error?: unknown };
  /** `revision` is the place in that name's pin history, and 0 means that nothing was pinned. */
  "pin.read": { id: string; name: string; revision: number };
  "note.recorded": { id: string; name: string; value?: unknown };
}

export type EventType = keyof EventFields;

/** An event as `loom.events()` gives it. */
export type LoomEvent<Type extends EventType = EventType> = {
  [T in Type]: { executionId: string; seq: number; at: number; type: T } & EventFields[T];
}[Type];

/** Events of executions in start order, each execution's together. It can be read more than once. */
export interface EventSource<Type extends EventType = EventType> extends AsyncIterable<LoomEvent<Type>> {
  /** The same events many at a time, and only those of `types`. No execution is split between pages. */
  pages<T extends Type = Type>(types?: readonly T[]): AsyncIterable<LoomEvent<T>[]>;
}
