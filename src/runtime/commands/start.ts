import { isDeepStrictEqual } from "node:util";
import type { NewEvent } from "../../log/store.ts";
import { TurnoverMap } from "../../log/turnover-map.ts";
import { identify } from "../access.ts";
import type { StartOptions } from "../api.ts";
import { newExecutionId, newSeed } from "../chance.ts";
import { decode } from "../codec.ts";
import { ClosedError, ExecutionConflictError, ExecutionNotFoundError, InvalidInputError } from "../errors.ts";
import type { Overrides } from "../events.ts";
import { type AnyFlow, checkFlow } from "../flow.ts";
import { enqueue, readEnding, STOPPED, type Started, settledBy } from "../lifecycle.ts";
import { checkName } from "../limits.ts";
import { newEvent, streamOf } from "../streams.ts";
import { NO_EVENTS, openExecution, type Runtime } from "./runtime.ts";

export function checkOverride(override: Overrides): void {
  if (typeof override === "object" && override !== null && !Array.isArray(override)) return;
  throw new InvalidInputError('override gives choices by decision id, as in { route: "large" }.');
}

/** Refuses to join an execution that is not the one asked for. */
async function checkJoin(runtime: Runtime, id: string, asked: NewEvent, options: StartOptions): Promise<void> {
  const { events } = await openExecution(runtime, id, "read", options, { limit: 1 });
  const theirs = decode<Started>((events[0] as NewEvent).data);
  const ours = decode<Started>(asked.data);
  if (theirs.flow !== ours.flow) throw new ExecutionConflictError(id, `for flow "${theirs.flow}"`);
  if (!isDeepStrictEqual(theirs.input, ours.input)) throw new ExecutionConflictError(id, "with another input");
  if (ours.override && !isDeepStrictEqual(theirs.override, ours.override))
    throw new ExecutionConflictError(id, "with another override");
}

/** Starts executions, and lets callers who bring the same id share one. */
export class Starter {
  readonly #runtime: Runtime;
  /** Starts under a caller's id that are not yet committed. */
  readonly #underWay = new TurnoverMap<string, Promise<unknown>>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  async start(flow: AnyFlow, input: unknown, options: StartOptions = {}): Promise<{ id: string }> {
    const { id = newExecutionId() } = options;
    await this.#ensure(id, flow, input, options);
    return { id };
  }

  async run<Result>(flow: AnyFlow, input: unknown, options: StartOptions = {}): Promise<Result> {
    const { id = newExecutionId() } = options;
    const { results } = this.#runtime;
    let result: Promise<Result> | undefined;
    // An execution may end in the commit that creates it, so the wait must begin in that very moment.
    await this.#ensure(id, flow, input, options, () => {
      result = results.wait(id);
      result.catch(() => {});
    });
    return await (result ?? resultOf<Result>(this.#runtime, id, options));
  }

  #ensure(id: string, flow: AnyFlow, input: unknown, options: StartOptions, onCreated?: () => void): Promise<unknown> {
    const { access, store, worker, flows } = this.#runtime;
    checkFlow(flow);
    const { override } = options;
    if (override !== undefined) checkOverride(override);
    const code = worker ? flows.require(flow.name, flow.version) : flow;
    const started = {
      flow: flow.name,
      version: flow.version,
      input,
      seed: newSeed(),
      principal: identify(access, options),
      override,
    };
    const event = newEvent("execution.started", store.now(), started, `The input of flow "${flow.name}"`);
    const create = (): Promise<boolean> => this.#create(id, code, started, event, onCreated);
    if (options.id === undefined) return create().then((created) => created || interrupted(id));
    checkName("An execution's id", id);
    return this.#inOrder(id, async () => {
      // Looking first keeps a repeated call from running the flow's opening lines, and its decider, again.
      const exists = (await store.read(streamOf(id), NO_EVENTS)).tip > 0;
      if (!exists && (await create())) return;
      await checkJoin(this.#runtime, id, event, options).catch((error: unknown) => {
        throw error instanceof ExecutionNotFoundError ? interrupted(id) : error;
      });
    });
  }

  /** False if the id is taken. */
  #create(id: string, flow: AnyFlow, started: Started, event: NewEvent, onCreated?: () => void): Promise<boolean> {
    const { store, worker } = this.#runtime;
    return new Promise((resolve) => {
      const answer = (created: boolean | Promise<never>): void => {
        if (created === true) onCreated?.();
        resolve(created);
      };
      const execution = worker?.launch(id, flow, event);
      if (execution) execution.tenure.onCreated = answer;
      else {
        store.append(enqueue(id, started, [event], event.at)).then(
          (result) => answer(result === "appended"),
          (error: unknown) => answer(Promise.reject(error)),
        );
      }
    });
  }

  async #inOrder(id: string, work: () => Promise<void>): Promise<void> {
    const mine = this.#underWay.get(id)?.then(work, work) ?? work();
    this.#underWay.set(id, mine);
    try {
      await mine;
    } finally {
      if (this.#underWay.get(id) === mine) this.#underWay.delete(id);
    }
  }
}

function interrupted(id: string): never {
  throw new ClosedError(`Execution "${id}" was stopped before its start was committed. Start it again.`);
}

export async function resultOf<Result>(
  runtime: Runtime,
  id: string,
  caller: StartOptions | undefined,
): Promise<Result> {
  const { row } = await openExecution(runtime, id, "read", caller, NO_EVENTS);
  const ending = STOPPED.includes(row.status) ? await readEnding(runtime.store, id) : undefined;
  if (!ending) return runtime.results.wait(id);
  const settled = settledBy(id, ending);
  if (settled.ok) return settled.value as Result;
  throw settled.error;
}
