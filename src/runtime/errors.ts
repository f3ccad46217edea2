import { LoomError } from "../log/errors.ts";

export * from "../log/errors.ts";

export class ExecutionNotFoundError extends LoomError {
  static {
    LoomError.identify(ExecutionNotFoundError, "ExecutionNotFoundError");
  }

  constructor(id: string) {
    super("EXECUTION_NOT_FOUND", `This store has no execution "${id}". Check the id and the store.`);
  }
}

/** An id was used again for another flow or input. */
export class ExecutionConflictError extends LoomError {
  static {
    LoomError.identify(ExecutionConflictError, "ExecutionConflictError");
  }

  constructor(id: string, difference: string) {
    super("EXECUTION_CONFLICT", `Execution "${id}" already exists ${difference}. Use a new id for new work.`);
  }
}

export class ExecutionDeniedError extends LoomError {
  static {
    LoomError.identify(ExecutionDeniedError, "ExecutionDeniedError");
  }

  constructor(message: string) {
    super("EXECUTION_DENIED", message);
  }
}

export class ExecutionNotTerminalError extends LoomError {
  static {
    LoomError.identify(ExecutionNotTerminalError, "ExecutionNotTerminalError");
  }

  constructor(id: string, status: string) {
    super(
      "EXECUTION_NOT_TERMINAL",
      `Execution "${id}" is still ${status}. Record the outcome once it has finished, or from the flow with ctx.outcome.`,
    );
  }
}

/** The execution's state does not allow the call, as with a signal to one that has completed. */
export class ExecutionStateError extends LoomError {
  static {
    LoomError.identify(ExecutionStateError, "ExecutionStateError");
  }

  constructor(message: string) {
    super("EXECUTION_STATE", message);
  }
}

export class ExecutionCancelledError extends LoomError {
  static {
    LoomError.identify(ExecutionCancelledError, "ExecutionCancelledError");
  }

  constructor(id: string) {
    super("EXECUTION_CANCELLED", `Execution "${id}" was cancelled. To do its work after all, start it under a new id.`);
  }
}

export class ExecutionHaltedError extends LoomError {
  static {
    LoomError.identify(ExecutionHaltedError, "ExecutionHaltedError");
  }

  constructor(id: string, reason: string) {
    super("EXECUTION_HALTED", `Execution "${id}" is halted: ${reason} Fix the cause, then retry it.`);
  }
}

export class OutcomeRefusedError extends LoomError {
  static {
    LoomError.identify(OutcomeRefusedError, "OutcomeRefusedError");
  }

  constructor(message: string) {
    super("OUTCOME_REFUSED", message);
  }
}

export class StepTimeoutError extends LoomError {
  static {
    LoomError.identify(StepTimeoutError, "StepTimeoutError");
  }

  constructor(id: string, timeout: number) {
    super("STEP_TIMEOUT", `Step "${id}" took longer than ${timeout} ms. Raise its timeout, or give it a retry.`);
  }
}

/** A value that would not read back the same. The message gives its path. */
export class UnstorableValueError extends LoomError {
  static {
    LoomError.identify(UnstorableValueError, "UnstorableValueError");
  }

  constructor(message: string, options?: ErrorOptions) {
    super("UNSTORABLE_VALUE", message, options);
  }
}

/** `ctx` was used where a replay could not repeat the call. */
export class ContextMisuseError extends LoomError {
  static {
    LoomError.identify(ContextMisuseError, "ContextMisuseError");
  }

  constructor(message: string) {
    super("CONTEXT_MISUSE", message);
  }
}

/** A pin history is not as the call expected. */
export class PinConflictError extends LoomError {
  static {
    LoomError.identify(PinConflictError, "PinConflictError");
  }

  constructor(message: string) {
    super("PIN_CONFLICT", message);
  }
}
