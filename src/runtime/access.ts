import { ExecutionDeniedError, InvalidInputError } from "./errors.ts";
import type { Principal } from "./events.ts";
import { checkName, show } from "./limits.ts";

/** On whose behalf a call is made. With neither field it is the host's own, unless the policy is strict. */
export interface Caller {
  readonly principal?: Principal;
  readonly system?: boolean;
}

const PERMISSIONS = ["read", "signal", "cancel", "annotate"] as const;
export type Permission = (typeof PERMISSIONS)[number];

export interface GuardedExecution {
  readonly id: string;
  readonly flow: string;
  /** Who started it. Undefined when the host did. */
  readonly principal?: Principal;
}

export type AccessRule = "owner" | "tenant" | ((principal: Principal, execution: GuardedExecution) => boolean);

export interface AccessPolicy {
  readonly strict: boolean;
  allows(permission: Permission, principal: Principal, execution: GuardedExecution): boolean;
  /** What the starter of every execution that `principal` may read is known to have, which a list can look up. */
  readScope(principal: Principal): Partial<Principal>;
}

export interface AccessOptions {
  /** A permission left out belongs to the owner alone. */
  readonly rules?: Partial<Record<Permission, AccessRule>>;
  /** Refuses a call that has neither a `principal` nor `system: true`. */
  readonly strict?: boolean;
}

/** @example executionAccessPolicy({ rules: { read: "tenant", annotate: (who) => who.id === "rewards" } }) */
export function executionAccessPolicy({ rules = {}, strict = false }: AccessOptions = {}): AccessPolicy {
  for (const [permission, rule] of Object.entries(rules)) {
    if (!PERMISSIONS.includes(permission as Permission)) {
      throw new InvalidInputError(`There is no permission "${permission}". Use ${PERMISSIONS.join(", ")}.`);
    }
    if (rule !== undefined && rule !== "owner" && rule !== "tenant" && typeof rule !== "function") {
      throw new InvalidInputError(`The ${permission} rule is ${show(rule)}. Use "owner", "tenant" or a function.`);
    }
  }
  return {
    strict,
    allows(permission: Permission, principal: Principal, execution: GuardedExecution): boolean {
      const rule = rules[permission] ?? "owner";
      // Only `true` grants, because the promise of an async predicate would be truthy.
      if (typeof rule === "function") return rule(principal, execution) === true;
      const owner = execution.principal;
      return owner?.tenant === principal.tenant && (rule === "tenant" || owner.id === principal.id);
    },
    readScope(principal: Principal): Partial<Principal> {
      if (typeof rules.read === "function") return {};
      return rules.read === "tenant" ? { tenant: principal.tenant } : principal;
    },
  };
}

/** The caller's principal, without any other field it came with, or undefined for the host. */
export function identify(policy: AccessPolicy, caller: Caller = {}): Principal | undefined {
  // Taken for options that name nobody, a bare principal would be granted all that the host is.
  if (typeof caller !== "object" || caller === null || "tenant" in caller) {
    throw new InvalidInputError(`Options are an object such as { principal: { id, tenant } }, not ${show(caller)}.`);
  }
  const { principal, system } = caller;
  if (principal === undefined) {
    if (!policy.strict || system === true) return undefined;
    throw new ExecutionDeniedError("Access is strict: pass a principal, or system: true for the host's own call.");
  }
  checkName("principal.id", principal?.id);
  checkName("principal.tenant", principal.tenant);
  return { id: principal.id, tenant: principal.tenant };
}

export function authorize(
  policy: AccessPolicy,
  permission: Permission,
  principal: Principal | undefined,
  execution: GuardedExecution,
): void {
  if (!principal || policy.allows(permission, principal, execution)) return;
  throw new ExecutionDeniedError(
    `"${principal.id}" may not ${permission} execution "${execution.id}". The access policy's ${permission} rule decides who may.`,
  );
}

/** For calls that touch the whole store. */
export function requireHost(policy: AccessPolicy, call: string, caller: Caller | undefined): void {
  if (identify(policy, caller))
    throw new ExecutionDeniedError(`Only the host may ${call}. Call it without a principal.`);
}
