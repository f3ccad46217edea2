import { LoomError } from "../../runtime/errors.ts";
import type { FlowContext } from "../../runtime/flow.ts";
import type { JsonModel } from "../../runtime/json-model.ts";
import type { ExperienceNode } from "../../signals/experience.ts";
import { type Brief, type Rejection, treeRequest } from "./prompt.ts";
import { validateTree } from "./validate-tree.ts";

/** No answer of the model was a valid tree. */
export class PlanRejectedError extends LoomError {
  static {
    LoomError.identify(PlanRejectedError, "PlanRejectedError");
  }

  readonly problems: readonly string[];

  constructor(model: string, attempts: number, problems: readonly string[]) {
    super(
      "PLAN_REJECTED",
      `Model "${model}" wrote no valid tree in ${attempts} ${attempts === 1 ? "attempt" : "attempts"}: ` +
        `${problems.join("; ")}. Retry the execution, or use a stronger model.`,
    );
    this.problems = problems;
  }
}

export interface Asking {
  readonly step: string;
  readonly model: JsonModel;
  readonly attempts: number;
  readonly timeout: number;
}

export interface TokenUsage {
  readonly inputTokens: number;
  readonly outputTokens: number;
}

export interface AnsweredTree {
  readonly root: ExperienceNode;
  readonly model: string;
  readonly attempts: number;
  readonly usage: TokenUsage;
}

type Attempt = { readonly model: string; readonly usage: TokenUsage } & (
  | { readonly root: ExperienceNode }
  | { readonly rejected: Rejection }
);

const QUOTED_LENGTH = 16_000;

function quote(answer: unknown): string {
  try {
    return (typeof answer === "string" ? answer : JSON.stringify(answer)).slice(0, QUOTED_LENGTH);
  } catch {
    return "(nested too deeply to quote)";
  }
}

function sum(a: TokenUsage, b: Partial<TokenUsage>): TokenUsage {
  return { inputTokens: a.inputTokens + (b.inputTokens ?? 0), outputTokens: a.outputTokens + (b.outputTokens ?? 0) };
}

/** Each answer is a step, recorded with its verdict, so a replay neither pays for it nor judges it again. */
export async function askForTree(ctx: FlowContext, asking: Asking, brief: Brief): Promise<AnsweredTree> {
  const { step, model, attempts, timeout } = asking;
  let usage: TokenUsage = { inputTokens: 0, outputTokens: 0 };
  let rejected: Rejection | undefined;

  async function ask(attempt: number, signal: AbortSignal): Promise<Attempt> {
    let spent = usage;
    const reportUsage = (more: Partial<TokenUsage>): void => {
      spent = sum(spent, more);
    };
    const answer = await model.ask(treeRequest({ ...brief, rejected }), { signal, reportUsage });
    // Where nothing enforces the schema, models often leave out the wrapper.
    const checked = validateTree((answer as { root?: unknown } | null)?.root ?? answer, brief);
    if (checked.ok) return { model: model.id, usage: spent, root: checked.root };
    // Thrown inside the step, because `loom.retry` runs a failed step again but replays a completed one.
    if (attempt >= attempts) throw new PlanRejectedError(model.id, attempt, checked.problems);
    return { model: model.id, usage: spent, rejected: { answer: quote(answer), problems: checked.problems } };
  }

  for (let attempt = 1; ; attempt++) {
    const result = await ctx.step(step, ({ signal }) => ask(attempt, signal), { timeout });
    if ("root" in result) return { ...result, attempts: attempt };
    ({ usage, rejected } = result);
  }
}
