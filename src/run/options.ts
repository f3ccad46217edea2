import { refuseUnknownOptions } from "../learning/index.ts";
import { InvalidInputError, LoomError } from "../runtime/errors.ts";
import type { Context } from "../runtime/events.ts";
import type { RetryOptions, StepOptions } from "../runtime/flow.ts";
import { checkName, checkNumber } from "../runtime/limits.ts";
import type { Budget } from "./budget.ts";
import { FrontierUnreadableError } from "./frontier.ts";
import type { Action, Governor } from "./governor.ts";
import { checkWhole, RUN_LIMITS } from "./limits.ts";
import type { Selector } from "./selectors.ts";
import type { ArgumentGenerator, Catalogue } from "./situation.ts";

export interface GovernedRunOptions<A extends Action = Action> {
  readonly governor: Governor<A>;
  readonly selector: Selector;
  /** `modelArguments(model)` or a function. It is needed once an action has a schema. */
  readonly arguments?: ArgumentGenerator;
  readonly budget?: Budget;
  /** Milliseconds that an approval stays open. By default it waits for ever. */
  readonly approvalTimeout?: number;
  /** The name under which choices are logged. Default "select". */
  readonly decision?: string;
  /** What a choice is logged with, and a policy chooses by. Default the frontier's `context`. */
  readonly features?: (catalogue: Catalogue) => Context;
  /** Whom the choices are for. Evaluation counts a unit once. */
  readonly unit?: string;
  /** How many past turns selectors and generators see. Default 20. */
  readonly history?: number;
  /** For the steps that change nothing: frontier reads and model calls. Default 3 attempts of 2 minutes each. */
  readonly reads?: StepOptions;
  /** For `governor.execute`. Default one attempt, with no timeout but that of `reads` for the read before it. */
  readonly effects?: StepOptions;
}

export interface RunSettings extends GovernedRunOptions {
  readonly budget: Budget & Required<Pick<Budget, "turns" | "repairs">>;
  readonly decision: string;
  readonly history: number;
  readonly reads: Required<StepOptions>;
}

/** Loom's own errors would come again, and the AI SDK has already retried a model's. */
const READ_RETRY: RetryOptions = {
  attempts: 3,
  backoffMs: 250,
  when: (error: unknown): boolean => !(error instanceof LoomError) || error.code === "STEP_TIMEOUT",
};

export function settingsOf(options: GovernedRunOptions): RunSettings {
  const { governor, selector, approvalTimeout, unit, reads, decision = "select", history = 20, ...rest } = options;
  const { arguments: generate, budget, features: _, effects, ...others } = rest;
  const { turns = 25, repairs = 2, maxInputTokens, ...unknown } = budget ?? {};
  for (const method of ["frontier", "mayApprove", "execute"] as const) {
    if (typeof governor?.[method] !== "function") throw new InvalidInputError(`The governor needs a ${method} method.`);
  }
  if (!selector?.strategy) {
    throw new InvalidInputError("The selector must come from rule, fastTyped, reasoningModel or hybrid.");
  }
  if (generate !== undefined && typeof generate !== "function") {
    throw new InvalidInputError("arguments must be a function. For a language model, pass modelArguments(model).");
  }
  refuseUnknownOptions("governedRun", others);
  refuseUnknownOptions("A budget", unknown);
  checkWhole("budget.turns", turns, 0, RUN_LIMITS.turns);
  checkWhole("budget.repairs", repairs, 0, RUN_LIMITS.repairs);
  if (maxInputTokens !== undefined) checkWhole("budget.maxInputTokens", maxInputTokens, 0, Number.MAX_SAFE_INTEGER);
  checkWhole("history", history, 0, RUN_LIMITS.turns);
  if (approvalTimeout !== undefined) checkNumber("approvalTimeout", approvalTimeout);
  checkName("decision", decision);
  if (unit !== undefined) checkName("unit", unit);
  const retry = { ...READ_RETRY, ...reads?.retry };
  return {
    ...options,
    budget: { turns, repairs, maxInputTokens },
    decision,
    history,
    reads: { timeout: reads?.timeout ?? 120_000, retry },
    effects: { ...effects, retry: effectRetry(effects?.retry, retry) },
  };
}

/** The read before an effect changes nothing, so it is tried again even where the effect is not. */
function effectRetry(own: RetryOptions | undefined, reads: RetryOptions): RetryOptions {
  const unread = (error: unknown): boolean => error instanceof FrontierUnreadableError;
  if (own === undefined) return { ...reads, when: unread };
  if (typeof own?.when !== "function") return own;
  return { ...own, when: (error: unknown): boolean => unread(error) || Boolean(own.when?.(error)) };
}
