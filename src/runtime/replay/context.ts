import { ChildCall } from "../calls/child.ts";
import { DecisionCall } from "../calls/decision.ts";
import { NoteCall } from "../calls/note.ts";
import { PinCall } from "../calls/pin.ts";
import { SleepCall } from "../calls/sleep.ts";
import { StepCall } from "../calls/step.ts";
import { WaitCall } from "../calls/wait.ts";
import type { Principal } from "../events.ts";
import type { DecideOptions, Flow, FlowContext, Outcome, StepAttempt, StepOptions } from "../flow.ts";
import { checkFields } from "../limits.ts";
import { OUTCOME_FIELDS } from "../outcome.ts";
import type { FlowRun } from "./flow-run.ts";

export class Context implements FlowContext {
  readonly executionId: string;
  readonly principal: Principal | undefined;
  readonly #run: FlowRun;

  constructor(run: FlowRun) {
    const { principal } = run.history.started;
    this.executionId = run.id;
    // Children inherit it, so flow code must not be able to change it.
    this.principal = principal && Object.freeze(principal);
    this.#run = run;
  }

  step<Result>(
    name: string,
    body: (attempt: StepAttempt) => Result | PromiseLike<Result>,
    options?: StepOptions,
  ): Promise<Result> {
    return this.#run.issue(new StepCall(this.#run, name, body, options));
  }

  decide<Choice>(
    name: string,
    decider: () => Choice | PromiseLike<Choice>,
    options?: DecideOptions<Choice>,
  ): Promise<Choice> {
    return this.#run.issue(new DecisionCall(this.#run, name, decider, options));
  }

  nextId(name: string): string {
    return this.#run.labels.nextId(name);
  }

  outcome(outcome: Outcome): void {
    const run = this.#run;
    run.checkCaller();
    checkFields("An outcome", outcome, OUTCOME_FIELDS);
    const recorded = run.scores.admit(outcome, "flow", false);
    if (!recorded) return;
    run.scores.scored(recorded);
    void run.issue(new NoteCall(run, "outcome", "(outcome)", recorded));
  }

  note(name: string, value: unknown): void {
    void this.#run.issue(new NoteCall(this.#run, "note", name, { name, value }));
  }

  sleep(name: string, ms: number): Promise<void> {
    return this.#run.issue(new SleepCall(this.#run, name, ms));
  }

  waitFor(name: string, options?: { readonly timeout?: number }): Promise<never> {
    if (options !== undefined) checkFields("The options of ctx.waitFor", options, ["timeout"]);
    return this.#run.issue(new WaitCall(this.#run, name, options?.timeout)) as Promise<never>;
  }

  child<Input, Result>(flow: Flow<Input, Result>, input: Input): Promise<Result> {
    return this.#run.issue(new ChildCall<Result>(this.#run, flow, input));
  }

  pinned<Manifest extends object>(name: string): Promise<Manifest | undefined> {
    return this.#run.issue(new PinCall<Manifest>(this.#run, name));
  }

  now(): number {
    this.#run.checkCaller();
    return this.#run.time;
  }

  random(): number {
    return this.#run.chance.numberFor(this.#run.draw());
  }

  uuid(): string {
    return this.#run.chance.uuidFor(this.#run.draw());
  }
}
