import { LoomError } from "../log/errors.ts";

export * from "../log/errors.ts";

export class ExecutionNotFoundError extends LoomError {
  constructor(id: string) {
    super("EXECUTION_NOT_FOUND", `This store has no execution "${id}". Check the id and the store.`);
  }
}

/** An id was used again for another flow or input. */
export class ExecutionConflictError extends LoomError {
  constructor(id: string, difference: string) {
    super("EXECUTION_CONFLICT", `Execution "${id}" already exists ${difference}. Use a new id for new work.`);
  }
}

export class ExecutionDeniedError extends LoomError {
  constructor(message: string) {
    super("EXECUTION_DENIED", message);
  }
}

export class ExecutionNotTerminalError extends LoomError {
  constructor(id: string, status: string) {
    super(
      "EXECUTION_NOT_TERMINAL",
      `Execution "${id}" is still ${status}. Record the outcome once it has finished, or from the flow with ctx.outcome.`,
    );
  }
}

/** The execution's state does not allow the call, as with a signal to one that has completed. */
export class ExecutionStateError extends LoomError {
  constructor(message: string) {
    super("EXECUTION_STATE", message);
  }
}

export class ExecutionCancelledError extends LoomError {
  constructor(id: string) {
    super("EXECUTION_CANCELLED", `Execution "${id}" was cancelled. To do its work after all, start it under a new id.`);
  }
}

export class ExecutionHaltedError extends LoomError {
  constructor(id: string, reason: string) {
    super("EXECUTION_HALTED", `Execution "${id}" is halted: ${reason} Fix the cause, then retry it.`);
  }
}

export class OutcomeRefusedError extends LoomError {
  constructor(message: string) {
    super("OUTCOME_REFUSED", message);
  }
}

export class StepTimeoutError extends LoomError {
  constructor(id: string, timeout: number) {
    super("STEP_TIMEOUT", `Step "${id}" took longer than ${timeout} ms. Raise its timeout, or give it a retry.`);
  }
}

/** A value that would not read back the same. The message gives its path. */
export class UnstorableValueError extends LoomError {
  constructor(message: string, options?: ErrorOptions) {
    super("UNSTORABLE_VALUE", message, options);
  }
}

/** `ctx` was used where a replay could not repeat the call. */
export class ContextMisuseError extends LoomError {
  constructor(message: string) {
    super("CONTEXT_MISUSE", message);
  }
}

/** A pin history is not as the call expected. */
export class PinConflictError extends LoomError {
  constructor(message: string) {
    super("PIN_CONFLICT", message);
  }
}
