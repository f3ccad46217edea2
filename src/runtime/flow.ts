import { InvalidInputError } from "../log/errors.ts";
import type { Context, PolicyStamp, Principal } from "./events.ts";
import { checkName, show } from "./limits.ts";

export interface StepAttempt {
  /** Aborts on a timeout, a cancellation, a shutdown, or when the flow ends without this step. */
  readonly signal: AbortSignal;
  /** From 1. A worker's death does not raise it. */
  readonly attempt: number;
  /** A UUID that is the same for every attempt at this step, and for no other step. */
  readonly idempotencyKey: string;
  /** Yours to set. If this attempt throws or times out it is recorded, and the next one finds it, after `retry` too. */
  memo: unknown;
}

export interface RetryOptions {
  /** How often to try in all, the first time included. */
  readonly attempts: number;
  /** The pause before the second attempt. Default 100. */
  readonly backoffMs?: number;
  /** What each pause is multiplied by. Default 2. */
  readonly factor?: number;
  /** Default one minute, or `backoffMs` if that is longer. */
  readonly maxBackoffMs?: number;
  /** Which errors are worth another attempt. Default all. */
  readonly when?: (error: unknown) => boolean;
}

export interface StepOptions {
  /** Without it, the first error is the step's result. */
  readonly retry?: RetryOptions;
  /** Milliseconds for each attempt. */
  readonly timeout?: number;
}

export interface DecideOptions<Choice> {
  readonly context?: Context;
  readonly alternatives?: readonly Choice[];
  /** A function is called after the decider, so it can report what that draw found. */
  readonly policy?: PolicyStamp | (() => PolicyStamp | undefined);
  /** Whom the choice is for. Evaluation counts a unit once, however often it returns. */
  readonly unit?: string;
}

export interface Outcome {
  /** Left out, the outcome is the reward of the whole execution. */
  readonly decisionId?: string;
  readonly key: string;
  readonly score?: number;
  /** Without a `score`, counts as 1 or 0. */
  readonly success?: boolean;
}

export interface Received<Payload> {
  readonly payload: Payload;
  /** Undefined when the host sent it. */
  readonly sender: Principal | undefined;
  readonly timedOut?: undefined;
}

export interface TimedOut {
  readonly timedOut: true;
  readonly payload?: undefined;
  readonly sender?: undefined;
}

/** A flow's only door to the world. Whatever comes through it is recorded, and the same on replay. */
export interface FlowContext {
  readonly executionId: string;
  /** Who started the execution. */
  readonly principal: Principal | undefined;

  /** Runs `body` at least once, and never again once its result is recorded. */
  step<Result>(
    name: string,
    body: (attempt: StepAttempt) => Result | PromiseLike<Result>,
    options?: StepOptions,
  ): Promise<Result>;

  /**
   * Records a choice. Replay never calls `decider`, and no step starts before the choice is durable.
   * The decider itself may run before earlier records are, so it must change nothing outside.
   */
  decide<const Choice>(
    name: string,
    decider: () => Choice | PromiseLike<Choice>,
    options?: DecideOptions<Choice>,
  ): Promise<Choice>;

  /** The id that the next call with this name will get: `name`, then `name#2`, and so on. */
  nextId(name: string): string;

  /** Records a reward that is known during the run. It needs no `await`. */
  outcome(outcome: Outcome): void;

  /** Puts a value in the log for readers of `loom.events()`. It costs no commit and outlives compaction. */
  note(name: string, value: unknown): void;

  sleep(name: string, ms: number): Promise<void>;

  /** Takes the oldest signal of this name that no wait has taken, whenever it was sent. */
  waitFor<Payload = unknown>(name: string, options?: { readonly timeout?: undefined }): Promise<Received<Payload>>;
  waitFor<Payload = unknown>(
    name: string,
    options: { readonly timeout?: number },
  ): Promise<Received<Payload> | TimedOut>;

  /** Runs a flow as an execution of its own, on any worker that knows it. */
  child<Input, Result>(flow: Flow<Input, Result>, input: NoInfer<Input>): Promise<Result>;

  /** The manifest pinned under `name`, at most a second stale. One pin is always the same frozen object. */
  pinned<Manifest extends object = object>(name: string): Promise<Manifest | undefined>;

  /** When the flow last received a result, or started, in milliseconds since the epoch. */
  now(): number;
  random(): number;
  uuid(): string;
}

export interface Flow<Input = unknown, Result = unknown> {
  readonly name: string;
  readonly version: string;
  readonly body: (ctx: FlowContext, input: Input) => Result | PromiseLike<Result>;
}

/** A flow of any input and result. */
export type AnyFlow = Flow<never, unknown>;

export interface FlowOptions {
  /** An execution only ever runs on the version that started it. Default "1". */
  readonly version?: string | number;
}

/**
 * Names a function whose progress survives crashes. It is run again from the top after one, so all
 * that can differ between runs (I/O, time, chance) must go through `ctx`.
 *
 * @example
 * const greet = defineFlow("greet", async (ctx, name: string) => ctx.step("send", () => send(name)));
 */
export function defineFlow<Input = void, Result = unknown>(
  name: string,
  body: (ctx: FlowContext, input: Input) => Result | PromiseLike<Result>,
  options: FlowOptions = {},
): Flow<Input, Result> {
  const version = String(options.version ?? 1);
  checkName("A flow's name", name);
  checkName("A flow's version", version);
  if (typeof body !== "function") {
    throw new InvalidInputError(`Flow "${name}" needs a function: defineFlow(name, body, { version }).`);
  }
  return Object.freeze({ name, version, body });
}

export function checkFlow(flow: AnyFlow): void {
  if (typeof flow?.body !== "function")
    throw new InvalidInputError(`${show(flow)} is no flow. Make one with defineFlow.`);
}
