import type { NewEvent } from "../../log/store.ts";
import { TurnoverMap } from "../../log/turnover-map.ts";
import { authorize, type Caller, identify } from "../access.ts";
import type { LateOutcome } from "../api.ts";
import { ExecutionNotFoundError, ExecutionNotTerminalError, LimitExceededError } from "../errors.ts";
import type { Principal } from "../events.ts";
import { FINISHED } from "../lifecycle.ts";
import { checkFields, checkName, LIMITS } from "../limits.ts";
import { OUTCOME_FIELDS, Scores } from "../outcome.ts";
import { newEvent, streamOf, summarize, toEntry } from "../streams.ts";
import type { Runtime } from "./runtime.ts";

const NEEDED = ["decision.recorded", "outcome.recorded"] as const;
const FIELDS = [...OUTCOME_FIELDS, "supersede"];

interface Request {
  readonly outcome: LateOutcome;
  readonly principal: Principal | undefined;
  resolve(result: { appended: boolean }): void;
  reject(error: unknown): void;
}

/** Outcomes for one execution share an append. Each on its own, all but one would conflict, round after round. */
export class OutcomeRecorder {
  readonly #runtime: Runtime;
  readonly #waiting = new TurnoverMap<string, Request[]>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  record(id: string, outcome: LateOutcome, caller: Caller | undefined): Promise<{ appended: boolean }> {
    return new Promise((resolve, reject) => {
      checkName("An execution's id", id);
      checkFields("An outcome", outcome, FIELDS);
      const request = { outcome, principal: identify(this.#runtime.access, caller), resolve, reject };
      if (!this.#waiting.get(id)?.push(request)) void this.#serve(id, [request]);
    });
  }

  async #serve(id: string, waiting: Request[]): Promise<void> {
    this.#waiting.set(id, waiting);
    while (waiting.length > 0) {
      const batch = waiting.splice(0);
      try {
        let answers: (() => void)[] | undefined;
        while (!answers) answers = await this.#append(id, batch);
        for (const answer of answers) answer();
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    this.#waiting.delete(id);
  }

  /** An answer for each request, or undefined if another writer came first. */
  async #append(id: string, batch: readonly Request[]): Promise<(() => void)[] | undefined> {
    const { store, access } = this.#runtime;
    const { execution: row, events } = await store.read(streamOf(id), { types: NEEDED });
    if (!row) throw new ExecutionNotFoundError(id);
    const scores = new Scores();
    for (const entry of events.map(toEntry<(typeof NEEDED)[number]>)) {
      if (entry.type === "decision.recorded") scores.decided(entry.id);
      else scores.scored(entry);
    }
    const added: NewEvent[] = [];
    const admit = ({ outcome, principal }: Request): boolean => {
      if (principal) authorize(access, "annotate", principal, summarize(row));
      if (!FINISHED.includes(row.status)) throw new ExecutionNotTerminalError(id, row.status);
      const recorded = scores.admit(outcome, principal ?? "host", outcome.supersede === true);
      if (!recorded) return false;
      if (row.tip + added.length >= LIMITS.eventsPerExecution) {
        throw new LimitExceededError(
          `Execution "${id}" has ${LIMITS.eventsPerExecution} events, and takes no more outcomes.`,
        );
      }
      added.push(newEvent("outcome.recorded", store.now(), recorded));
      scores.scored(recorded);
      return true;
    };
    const answers = batch.map((request) => {
      try {
        const appended = admit(request);
        return () => request.resolve({ appended });
      } catch (error) {
        return () => request.reject(error);
      }
    });
    const append = { stream: row.stream, expectedTip: row.tip, events: added, execution: { epoch: row.epoch } };
    return added.length === 0 || (await store.append(append)) === "appended" ? answers : undefined;
  }
}
