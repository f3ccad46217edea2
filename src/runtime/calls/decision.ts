import { types } from "node:util";
import { checkJsonObject, encode, encodeFailure } from "../codec.ts";
import { InvalidInputError } from "../errors.ts";
import type { Context, EventFields, PolicyStamp } from "../events.ts";
import type { DecideOptions } from "../flow.ts";
import { checkFields, checkName } from "../limits.ts";
import { choiceProblem, indexOfAction } from "../propensity.ts";
import { Call } from "../replay/call.ts";
import type { FlowRun } from "../replay/flow-run.ts";
import type { CallEntry } from "../replay/history.ts";
import type { Execution } from "../worker/execution.ts";
import { runBody } from "./body.ts";

const FIELDS = ["context", "alternatives", "policy", "unit"];

function checkOptions(name: string, options: DecideOptions<unknown>): void {
  checkFields("The options of ctx.decide", options, FIELDS);
  const { context, alternatives, unit } = options;
  if (context !== undefined) checkJsonObject(`Decision "${name}": context`, context);
  if (unit !== undefined) checkName(`The unit of decision "${name}"`, unit);
  if (alternatives !== undefined && !(Array.isArray(alternatives) && alternatives.length > 0)) {
    throw new InvalidInputError(`The alternatives of decision "${name}" must be an array that is not empty.`);
  }
}

/** The stamp with only its known fields, and none that is undefined, so that it is stored as plain JSON. */
function tidy({ id, version, propensity, probabilities }: PolicyStamp): PolicyStamp {
  checkName("A policy's id", id);
  checkName("A policy's version", version);
  if (probabilities === undefined) return propensity === undefined ? { id, version } : { id, version, propensity };
  return propensity === undefined ? { id, version, probabilities } : { id, version, propensity, probabilities };
}

export class DecisionCall<Choice> extends Call<Choice> {
  readonly kind = "decision";
  readonly #name: string;
  readonly #decider: () => Choice | PromiseLike<Choice>;
  readonly #options: DecideOptions<Choice>;
  #context: Context | undefined;

  constructor(
    run: FlowRun,
    name: string,
    decider: () => Choice | PromiseLike<Choice>,
    options: DecideOptions<Choice> = {},
  ) {
    if (typeof decider !== "function") throw new InvalidInputError(`Decision "${name}" needs a function that chooses.`);
    checkOptions(name, options);
    super(run, name);
    this.#name = name;
    this.#decider = decider;
    this.#options = options;
    this.#context = options.context;
  }

  begin(execution: Execution): void {
    const decide = (): boolean => this.#decide(execution);
    // An async decider starts between turns, so that its continuations are not taken for the flow's own code.
    const deferred = types.isAsyncFunction(this.#decider);
    if (deferred) execution.betweenTurns(decide);
    // The flow goes on meanwhile, and the log must hold the context as it was when the choice was asked for.
    if (deferred || decide()) this.#context &&= JSON.parse(JSON.stringify(this.#context));
  }

  /** Returns whether the decider is still running. */
  #decide(execution: Execution): boolean {
    const { id } = this;
    const { override } = this.run.history.started;
    const overridden = override !== undefined && Object.hasOwn(override, id);
    const span = execution.span?.child(`decide ${id}`, { "loom.decision.id": id });
    execution.busy++;
    return runBody(this.run, span, overridden ? () => override[id] : this.#decider, undefined, (ok, result) => {
      execution.busy--;
      try {
        if (!ok) throw result;
        const fields = this.#describe(result, overridden);
        const data = encode(fields, `Decision "${id}"`);
        // A choice that is no object needs no fresh copy, which spares reading a large context back.
        execution.complete(
          this,
          "decision.recorded",
          data,
          typeof result === "object" ? undefined : { choice: result },
        );
        span?.end({
          "loom.decision.choice": typeof result === "string" ? result : undefined,
          "loom.policy.id": fields.policy?.id,
          "loom.policy.version": fields.policy?.version,
          "loom.policy.propensity": fields.policy?.propensity,
        });
      } catch (error) {
        execution.complete(this, "decision.failed", encodeFailure({ id, error }));
        span?.fail(error);
      }
    });
  }

  apply(entry: CallEntry): void {
    if (entry.type === "decision.failed") this.fail(entry.error, entry.at);
    if (entry.type !== "decision.recorded") return;
    const { alternatives = [] } = this.#options;
    // Handing back the alternative itself keeps `===` true for actions that are objects.
    const offered =
      typeof entry.choice === "object" ? alternatives[indexOfAction(alternatives, entry.choice)] : undefined;
    this.run.scores.decided(this.id);
    this.succeed(offered ?? (entry.choice as Choice), entry.at);
  }

  #describe(choice: unknown, overridden: boolean): EventFields["decision.recorded"] {
    const { alternatives, unit, policy: given } = this.#options;
    const stamp = overridden ? undefined : typeof given === "function" ? given() : given;
    const policy = stamp && tidy(stamp);
    const problem = choiceProblem(choice, alternatives, policy?.propensity, policy?.probabilities);
    if (problem) throw new InvalidInputError(`Decision "${this.id}"${overridden ? ", overridden" : ""}: ${problem}.`);
    const { id } = this;
    return {
      id,
      name: this.#name,
      choice,
      context: this.#context,
      alternatives,
      policy,
      unit,
      overridden: overridden || undefined,
    };
  }
}
