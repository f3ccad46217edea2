import { checkName, InvalidInputError, refuseUnknownOptions, show } from "../learning/index.ts";

export interface Identity {
  readonly id: string;
  /** Raise it whenever the policy's behaviour changes. Default "1". */
  readonly version?: string;
}

/** Takes what is left of a policy's options once its own are taken out, and refuses anything but an identity. */
export function identityOf(call: string, rest: Partial<Identity> | undefined, defaultId?: string): Required<Identity> {
  const { id = defaultId, version = "1", ...unknown } = rest ?? {};
  refuseUnknownOptions(call, unknown);
  checkName("A policy's id", id);
  checkName("A policy's version", version);
  return { id, version };
}

export function checkShare(what: string, value: unknown): asserts value is number {
  if (typeof value !== "number" || !(value >= 0 && value <= 1)) {
    throw new InvalidInputError(`${what} must be a number from 0 to 1, but is ${show(value)}.`);
  }
}

export function checkFinite(what: string, value: unknown): asserts value is number {
  if (!Number.isFinite(value)) throw new InvalidInputError(`${what} must be a finite number, but is ${show(value)}.`);
}

export function checkPositive(what: string, value: unknown): asserts value is number {
  checkFinite(what, value);
  if (value <= 0) throw new InvalidInputError(`${what} must be above 0, but is ${value}.`);
}
