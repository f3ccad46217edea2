import { LoomError } from "../runtime/errors.ts";
import type { View } from "../signals/signal.ts";

export class LinkConflictError extends LoomError {
  static {
    LoomError.identify(LinkConflictError, "LinkConflictError");
  }

  constructor({ experienceId, versionHash }: View) {
    super(
      "LINK_CONFLICT",
      `Version "${versionHash}" of "${experienceId}" is already linked to other decisions or nodes in this tenant. ` +
        "Give each turn's experience an id of its own.",
    );
  }
}

/** An experiment's name was used again for something that its earlier viewers cannot be pooled with. */
export class ExperimentConflictError extends LoomError {
  static {
    LoomError.identify(ExperimentConflictError, "ExperimentConflictError");
  }

  constructor(message: string) {
    super("EXPERIMENT_CONFLICT", message);
  }
}

export class ExperimentNotFoundError extends LoomError {
  static {
    LoomError.identify(ExperimentNotFoundError, "ExperimentNotFoundError");
  }

  constructor(name: string) {
    super("EXPERIMENT_NOT_FOUND", `This store has no experiment "${name}". listExperiments gives those it has.`);
  }
}
