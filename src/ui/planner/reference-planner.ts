import { decideWithPolicy } from "../../learning/decide.ts";
import { checkPolicy, type Policy } from "../../learning/policy.ts";
import { InvalidInputError } from "../../runtime/errors.ts";
import type { Context } from "../../runtime/events.ts";
import type { FlowContext } from "../../runtime/flow.ts";
import { JsonModel, type LanguageModel, type ModelOptions } from "../../runtime/json-model.ts";
import { checkName, checkNumber, show } from "../../runtime/limits.ts";
import type { ContainerRole, Experience } from "../../signals/experience.ts";
import { checkCount, checkToken } from "../checks.ts";
import { type Asking, askForTree, type TokenUsage } from "./ask-for-tree.ts";
import { checkCatalogue, entryOf, type NodeCatalogue, REFERENCE_CONTAINER_ROLES } from "./catalogue.ts";
import { contentHash } from "./experience.ts";

/** One way to brief the model. */
export interface PlannerVariant {
  /** The containers that its trees may use. Default the planner's. */
  readonly containerRoles?: readonly ContainerRole[];
  /** Added to the system prompt. */
  readonly guidance?: string;
}

export interface PlannerOptions<Variant extends string> extends NodeCatalogue, ModelOptions {
  /** Any language model of the AI SDK. */
  readonly model: LanguageModel;
  /** With a `policy`, makes the choice between these a learnable decision. */
  readonly variants?: Readonly<Record<Variant, PlannerVariant>>;
  readonly policy?: Policy<NoInfer<Variant>> | Policy<string>;
  /** The name of that decision. Default "variant". */
  readonly decision?: string;
  /** How many answers the model may give before `PlanRejectedError`. Default 3. */
  readonly attempts?: number;
  /** Milliseconds for each answer. Default 120,000. */
  readonly timeout?: number;
}

export interface PlanRequest<Variant extends string = string> {
  /** What the page is for. The model reads it. */
  readonly goal: string;
  /** What the policy may choose by. It is logged, and the model does not see it. */
  readonly context?: Context;
  /** Whom the page is for. It is logged for good, so pass `unitAlias(key, userId)`. */
  readonly unit?: string;
  /** Takes the planner's policy's place for this turn, as a pinned one would. */
  readonly policy?: Policy<Variant> | Policy<string>;
  /** The sources to offer, by name. Default all. */
  readonly sources?: readonly string[];
  /** The page to revise. */
  readonly previous?: Experience;
  /** Default a new one. Two turns that write the same tree then still have a link each. */
  readonly experienceId?: string;
}

export interface PlanReport<Variant extends string = string> {
  readonly executionId: string;
  /** Absent for a planner without variants. */
  readonly variant?: { readonly name: Variant; readonly decisionId: string };
  readonly model: string;
  readonly attempts: number;
  readonly usage: TokenUsage;
}

export interface PlanResult<Variant extends string = string> {
  readonly experience: Experience;
  readonly report: PlanReport<Variant>;
}

/**
 * Has a language model lay out a page from the host's sources. A policy picks how the model is briefed,
 * and that pick is the decision that viewers' reactions reward.
 *
 * @example
 * const turn = defineFlow("plan", (ctx, unit: string) => planner.plan(ctx, { goal: "Is the service healthy?", unit }));
 */
export class ReferencePlanner<Variant extends string = never> {
  readonly #options: PlannerOptions<Variant>;
  readonly #decision: string;
  readonly #asking: Asking;

  constructor(options: PlannerOptions<Variant>) {
    const { model, sources, variants, policy, decision = "variant", attempts = 3, timeout = 120_000 } = options;
    checkCatalogue(options);
    checkName("The planner's decision", decision);
    checkCount("attempts", attempts);
    checkNumber("timeout", timeout, 1);
    const named = Object.entries<PlannerVariant>(variants ?? {});
    if (variants || policy) {
      if (named.length === 0) throw new InvalidInputError("A policy needs variants: { name: { guidance } }.");
      checkPolicy("The policy that chooses a variant", policy);
    }
    for (const [name, variant] of named) {
      checkName("A variant's name", name);
      checkCatalogue({ sources, containerRoles: variant?.containerRoles });
    }
    this.#options = options;
    this.#decision = decision;
    this.#asking = { step: `${decision}.tree`, model: new JsonModel(model, options), attempts, timeout };
  }

  /** Call it in a short flow of its own, because a late reward needs a finished execution. */
  async plan(ctx: FlowContext, request: PlanRequest<Variant>): Promise<PlanResult<Variant>> {
    if (typeof request?.goal !== "string" || request.goal.trim() === "") {
      throw new InvalidInputError(`A plan needs a goal in words, but got ${show(request?.goal)}.`);
    }
    const { goal, previous, experienceId = ctx.uuid() } = request;
    checkToken("An experience's id", experienceId);
    const sources = this.#offered(request.sources);
    const variant = await this.#choose(ctx, request);
    const chosen = variant && entryOf<PlannerVariant>(this.#options.variants ?? {}, variant.name);
    if (variant && !chosen) {
      throw new InvalidInputError(`Variant ${show(variant.name)} was chosen, but the planner has none of that name.`);
    }
    const containerRoles = chosen?.containerRoles ?? this.#options.containerRoles ?? REFERENCE_CONTAINER_ROLES;
    const brief = { goal, sources, containerRoles, guidance: chosen?.guidance, previous: previous?.root };
    const { root, ...asked } = await askForTree(ctx, this.#asking, brief);
    return {
      experience: { id: experienceId, versionHash: contentHash(root), root },
      report: { executionId: ctx.executionId, ...(variant && { variant }), ...asked },
    };
  }

  #offered(names: readonly string[] | undefined): NodeCatalogue["sources"] {
    const { sources } = this.#options;
    if (names === undefined) return sources;
    return Object.fromEntries(
      names.map((name) => {
        const source = entryOf(sources, name);
        if (source) return [name, source];
        throw new InvalidInputError(`There is no source ${show(name)}. The planner has ${show(Object.keys(sources))}.`);
      }),
    );
  }

  async #choose(ctx: FlowContext, request: PlanRequest<Variant>): Promise<PlanReport<Variant>["variant"]> {
    const { context = {}, unit, policy = this.#options.policy } = request;
    if (!policy) return undefined;
    const names = Object.keys(this.#options.variants ?? {});
    const decisionId = ctx.nextId(this.#decision);
    const name = await decideWithPolicy(ctx, this.#decision, policy as Policy<string>, context, names, { unit });
    return { name: name as Variant, decisionId };
  }
}
