/** Reading the governor's frontier. Everything here runs inside a step. */

import type { StandardSchemaV1 } from "@standard-schema/spec";
import { InvalidInputError, LimitExceededError, LoomError, messageOf } from "../runtime/errors.ts";
import { checkName, show } from "../runtime/limits.ts";
import type { Action, Frontier, Governor } from "./governor.ts";
import { excerpt, RUN_LIMITS } from "./limits.ts";
import { ENTRY_STATUSES } from "./record/entities.ts";
import type { Standing } from "./record/run-machine.ts";

/** Tells a failure of the read just before an effect from a failure of the effect. */
export class FrontierUnreadableError extends LoomError {
  static {
    LoomError.identify(FrontierUnreadableError, "FrontierUnreadableError");
  }

  constructor(cause: unknown) {
    const problem = `The frontier could not be read before an effect (${excerpt(messageOf(cause))}).`;
    super("FRONTIER_UNREADABLE", `${problem} Once it can be, retry the execution.`, { cause });
  }
}

export async function readFrontier(governor: Governor): Promise<Frontier> {
  const frontier = await governor.frontier();
  checkName("A frontier's id", frontier?.id);
  const { id, revision, complete, actions, context } = frontier;
  if (!Number.isSafeInteger(revision)) refuse("revision", "a whole number", revision);
  if (typeof complete !== "boolean") refuse("complete", "true or false", complete);
  if (!Array.isArray(actions)) refuse("actions", "an array", actions);
  if (actions.length > RUN_LIMITS.actions) {
    throw new LimitExceededError(
      `Frontier "${id}" has ${actions.length} actions. Offer at most ${RUN_LIMITS.actions}.`,
    );
  }
  const names = new Set<string>();
  for (const action of actions) {
    checkAction(action);
    if (names.has(action.name)) throw new InvalidInputError(`Frontier "${id}" lists "${action.name}" twice. Keep one.`);
    names.add(action.name);
  }
  return { id, revision, complete, actions: complete ? [] : [...actions], context };
}

function checkAction(action: Action): void {
  checkName("An action's name", action?.name);
  const { name, description, status, schema } = action;
  if (typeof description !== "string") refuse(`description of "${name}"`, "a string", description);
  if (!ENTRY_STATUSES.includes(status)) refuse(`status of "${name}"`, ENTRY_STATUSES.join(" or "), status);
  if (schema !== undefined && typeof schema?.["~standard"]?.validate !== "function") {
    refuse(`schema of "${name}"`, "a Standard Schema, such as one from Zod, Valibot or ArkType", schema);
  }
}

function refuse(field: string, expected: string, value: unknown): never {
  throw new InvalidInputError(`The frontier's ${field} must be ${expected}, but is ${show(value)}.`);
}

/**
 * Where the case stands for one action. The others have no bearing on its revalidation, and stay out of the log.
 * An action that needs approval counts only when `approved`, even if it needed none when selected.
 */
export function standingOf(frontier: Frontier, action: string, approved = false): Standing {
  const allowed = frontier.actions.some(({ name, status }) => name === action && (approved || status === "Admissible"));
  return { case_revision: frontier.revision, frontier_actions: allowed ? [action] : [] };
}

/** The selected action as this frontier offers it, unless the case has moved on from the selection. */
export function findAction(frontier: Frontier, selected: { name: string; revision: number }): Action | undefined {
  if (frontier.revision !== selected.revision) return undefined;
  return frontier.actions.find(({ name }) => name === selected.name);
}

export type Validated = { readonly value: unknown; readonly problem?: undefined } | { readonly problem: string };

export async function validate(schema: StandardSchemaV1, input: unknown): Promise<Validated> {
  try {
    const result = await schema["~standard"].validate(input);
    if (!result.issues) return { value: result.value };
    return { problem: excerpt(result.issues.slice(0, 10).map(describeIssue).join("; ")) };
  } catch (error) {
    // A transform such as BigInt throws on bad input, which is the answer's fault like any other.
    return { problem: excerpt(messageOf(error)) };
  }
}

function describeIssue({ path, message }: StandardSchemaV1.Issue): string {
  const keys = path?.map((segment) => String(typeof segment === "object" ? segment.key : segment));
  return keys?.length ? `${keys.join(".")}: ${message}` : message;
}
