import { decode, encode, encodeFailure } from "../codec.ts";
import { InvalidInputError, StepTimeoutError } from "../errors.ts";
import type { RetryOptions, StepAttempt, StepOptions } from "../flow.ts";
import { checkFields, checkNumber, show } from "../limits.ts";
import { Call } from "../replay/call.ts";
import type { FlowRun } from "../replay/flow-run.ts";
import type { CallEntry } from "../replay/history.ts";
import type { Execution } from "../worker/execution.ts";
import { MAX_TIMER_MS } from "../worker/waits.ts";
import { runBody } from "./body.ts";

/** Makes its signal and key only when asked, because most steps use neither and both are slow to make. */
class Attempt implements StepAttempt {
  readonly attempt: number;
  memo: unknown;
  readonly #run: FlowRun;
  readonly #stepId: string;
  #controller: AbortController | undefined;

  constructor(run: FlowRun, stepId: string, attempt: number) {
    this.attempt = attempt;
    this.memo = run.history.memos?.get(stepId);
    this.#run = run;
    this.#stepId = stepId;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  get idempotencyKey(): string {
    return this.#run.uuidOf(this.#stepId);
  }

  static abort(attempt: Attempt, reason: unknown): void {
    attempt.#controller ??= new AbortController();
    attempt.#controller.abort(reason);
  }
}

const RETRY_FIELDS = ["attempts", "backoffMs", "factor", "maxBackoffMs", "when"];

function checkOptions(name: string, options: StepOptions): void {
  checkFields(`The options of step "${name}"`, options, ["retry", "timeout"]);
  const { retry, timeout } = options;
  if (timeout !== undefined) checkNumber(`The timeout of step "${name}"`, timeout, 1);
  if (retry === undefined) return;
  if (typeof retry !== "object" || retry === null) {
    throw new InvalidInputError(`Step "${name}" has retry ${show(retry)}. Write it as { attempts: 3 }.`);
  }
  checkFields(`The retry of step "${name}"`, retry, RETRY_FIELDS);
  if (retry.when !== undefined && typeof retry.when !== "function") {
    throw new InvalidInputError(`retry.when of step "${name}" must be a function of the error.`);
  }
  checkNumber(`retry.attempts of step "${name}"`, retry.attempts, 1);
  for (const key of ["backoffMs", "factor", "maxBackoffMs"] as const)
    checkNumber(`retry.${key} of step "${name}"`, retry[key] ?? 0);
}

/** The pause after a failed attempt, or undefined if it was the last. */
function backoff(retry: RetryOptions | undefined, attempt: number, error: unknown): number | undefined {
  if (!retry || attempt >= retry.attempts) return undefined;
  try {
    if (retry.when && !retry.when(error)) return undefined;
  } catch {
    // A test that cannot read this error was not written for it.
    return undefined;
  }
  const { backoffMs = 100, factor = 2, maxBackoffMs = Math.max(60_000, backoffMs) } = retry;
  // Up to a fifth is added, so that steps that failed together do not return together.
  return Math.min(backoffMs * factor ** (attempt - 1) * (1 + Math.random() / 5) || 0, maxBackoffMs);
}

export class StepCall<Result> extends Call<Result> {
  readonly kind = "step";
  readonly #body: (attempt: StepAttempt) => Result | PromiseLike<Result>;
  readonly #options: StepOptions | undefined;
  #attempts = 0;
  #retryAt: number | undefined;
  #current: Attempt | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    run: FlowRun,
    name: string,
    body: (attempt: StepAttempt) => Result | PromiseLike<Result>,
    options?: StepOptions,
  ) {
    if (typeof body !== "function")
      throw new InvalidInputError(`Step "${name}" needs a function: ctx.step(name, () => …).`);
    if (options) checkOptions(name, options);
    super(run, name);
    this.#body = body;
    this.#options = options;
  }

  begin(execution: Execution): void {
    const launch = (): void => execution.tenure.onceDurable(() => this.#attempt(execution));
    if (this.#retryAt === undefined) launch();
    else execution.waits.at(this.#retryAt, launch);
  }

  apply(entry: CallEntry): void {
    if (entry.type === "step.completed") this.succeed(entry.value as Result, entry.at);
    else if (entry.type === "step.failed") this.fail(entry.error, entry.at);
    else if (entry.type === "step.retrying") {
      this.#attempts = entry.attempt;
      this.#retryAt = entry.wakeAt;
    }
  }

  override abort(reason: unknown): void {
    const attempt = this.#current;
    this.#current = undefined;
    clearTimeout(this.#timer);
    if (attempt) Attempt.abort(attempt, reason);
  }

  #attempt(execution: Execution): void {
    const { id } = this;
    const attempt = new Attempt(this.run, id, ++this.#attempts);
    const span = execution.span?.child(`step ${id}`, { "loom.step.id": id, "loom.step.attempt": attempt.attempt });
    const end = (ok: boolean, result: unknown): void => {
      if (ok) span?.end();
      else span?.fail(result);
      if (this.#current !== attempt) return;
      this.#current = undefined;
      clearTimeout(this.#timer);
      execution.busy--;
      if (ok) this.#succeeded(execution, result);
      else this.#failed(execution, result, this.#options?.retry, attempt.memo);
    };
    this.#current = attempt;
    execution.busy++;
    const timeout = this.#options?.timeout;
    if (timeout !== undefined && timeout <= MAX_TIMER_MS) {
      this.#timer = setTimeout(() => {
        const error = new StepTimeoutError(id, timeout);
        end(false, error);
        Attempt.abort(attempt, error);
      }, timeout);
    }
    runBody(this.run, span, this.#body, attempt, end);
  }

  #succeeded(execution: Execution, value: unknown): void {
    const { id } = this;
    try {
      const fields = { id, value };
      const data = encode(fields, `The result of step "${id}"`);
      execution.complete(this, "step.completed", data, typeof value === "object" ? undefined : fields);
    } catch (error) {
      // The effect has happened, and another attempt would only repeat it.
      this.#failed(execution, error, undefined);
    }
  }

  #failed(execution: Execution, error: unknown, retry: RetryOptions | undefined, memo?: unknown): void {
    let failure: { error: unknown; [field: string]: unknown } = { id: this.id, attempt: this.#attempts, error };
    if (memo !== undefined) {
      try {
        const stored = decode<{ memo: unknown }>(encode({ memo }, `The memo of step "${this.id}"`));
        const { history } = this.run;
        history.memos = (history.memos ?? new Map<string, unknown>()).set(this.id, stored.memo);
        failure = { ...failure, ...stored };
      } catch (refusal) {
        this.#failed(execution, refusal, undefined);
        return;
      }
    }
    const pause = backoff(retry, this.#attempts, error);
    if (pause === undefined) {
      execution.complete(this, "step.failed", encodeFailure(failure));
      return;
    }
    const retrying = { ...failure, wakeAt: execution.after(pause) };
    this.#retryAt = retrying.wakeAt;
    execution.record("step.retrying", encodeFailure(retrying));
    this.begin(execution);
  }
}
