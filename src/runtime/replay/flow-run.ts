import { Chance } from "../chance.ts";
import { ContextMisuseError, InvalidInputError, messageOf } from "../errors.ts";
import type { AnyFlow } from "../flow.ts";
import type { Settled } from "../lifecycle.ts";
import { checkName } from "../limits.ts";
import { Scores } from "../outcome.ts";
import { Blame } from "./blame.ts";
import type { Call } from "./call.ts";
import { Context } from "./context.ts";
import type { CallEntry, Era, History } from "./history.ts";
import type { Races } from "./interest.ts";
import { Labels } from "./labels.ts";
import { requestTurn, type TurnTaker } from "./turns.ts";

/** How long a replay waits for a flow that awaits something other than `ctx`, before it calls it a mismatch. */
export const PATIENCE_MS = 500;

export interface Driver extends TurnTaker {
  /** The flow has made a call. */
  called(call: Call): void;
}

export type Progress = "delivered" | "caught-up" | "waiting" | { readonly mismatch: string };

/** One run of a flow's function: the calls it has made, and how far through its history it is. */
export class FlowRun implements Races {
  readonly id: string;
  readonly history: History;
  readonly pending = new Map<string, Call>();
  readonly scores = new Scores();
  readonly labels = new Labels();
  chance: Chance;
  time: number;
  /** How the function ended. */
  settled: Settled | undefined;
  blame: Blame | undefined;
  spent: Races["spent"];
  /** Whether the code that runs now is the flow's own. */
  inTurn = false;
  turns = 0;
  /** How many step bodies and deciders have not returned. */
  bodies = 0;

  readonly #flow: AnyFlow;
  readonly #driver: Driver;
  /** The era of the result that is being handed over. */
  #era: Era | undefined;
  /** The place in the script, or -1 before the function is called. */
  #cursor = -1;
  #stuck: { readonly cursor: number; overdue: boolean } | undefined;

  constructor(id: string, flow: AnyFlow, history: History, driver: Driver) {
    this.id = id;
    this.history = history;
    this.chance = new Chance(history.started.seed);
    this.time = history.started.at;
    this.#flow = flow;
    this.#driver = driver;
  }

  /** Steps and deciders run between turns, so a call from outside a turn while one runs comes from it. */
  checkCaller(): void {
    if (this.inTurn || this.bodies === 0) return;
    throw new ContextMisuseError(
      "ctx was used inside a step or decider, or after awaiting something other than ctx while one ran. A replay could not repeat that. Make the call from the flow itself.",
    );
  }

  claimId(name: string): string {
    this.checkCaller();
    checkName("The name of a ctx call", name);
    if (/#\d+$/.test(name))
      throw new InvalidInputError(`The name "${name}" ends as a repeated name's id does. Drop the "#".`);
    return this.labels.claimId(name);
  }

  /** What the next random value is to be derived from. */
  draw(): string {
    this.checkCaller();
    const label = this.labels.draw();
    this.blame?.drew(label);
    return `draw ${label}`;
  }

  issue<Value>(call: Call<Value>): Promise<Value> {
    this.pending.set(call.id, call as Call);
    this.blame?.called(call.id, this.labels.retriesBefore(call.id));
    this.#driver.called(call as Call);
    requestTurn(this.#driver);
    return call.promise;
  }

  /** A call's result goes to the flow, which begins a turn. */
  delivered({ id }: { readonly id: string }, at: number, failure?: { error: unknown }): void {
    this.pending.delete(id);
    this.inTurn = true;
    this.turns++;
    this.time = Math.max(this.time, at);
    this.labels.beginTurn(id, this.#era);
    if (failure) this.blame ??= new Blame();
    this.blame?.delivered(id, failure, this.settled !== undefined);
  }

  /** A UUID that belongs to one call, and is new after a retry has undone that call. */
  uuidOf(id: string): string {
    return this.chance.uuidFor(`call ${this.labels.retriesBefore(id)} ${id}`);
  }

  /** Goes through the history up to the next result, and hands that to the flow. */
  replay(): Progress {
    if (this.#cursor < 0) return this.#start();
    const { script } = this.history;
    for (let entry = script[this.#cursor]; entry; entry = script[this.#cursor]) {
      if (entry.type === "execution.forked") this.chance = new Chance(entry.seed);
      else {
        const call = this.pending.get(entry.id);
        this.#era = entry.era;
        if (call && entry.type.startsWith(call.kind)) call.apply(entry);
        else if (!entry.era?.kept) return this.#mismatch(entry);
      }
      this.#cursor++;
      if (this.inTurn) return "delivered";
    }
    script.length = 0;
    this.#era = this.history.era;
    return "caught-up";
  }

  #start(): Progress {
    this.#cursor = 0;
    this.inTurn = true;
    const settle = (settled: Settled): void => {
      this.settled = settled;
      requestTurn(this.#driver);
    };
    try {
      Promise.resolve(this.#flow.body(new Context(this), this.history.started.input as never)).then(
        (value) => settle({ ok: true, value }),
        (error: unknown) => settle({ ok: false, error }),
      );
    } catch (error) {
      settle({ ok: false, error });
    }
    return "delivered";
  }

  #mismatch(entry: CallEntry): Progress {
    const { settled } = this;
    if (!settled && this.pending.size === 0) return "waiting";
    if (!settled && !this.pending.has(entry.id) && !this.#waitedEnough()) return "waiting";
    const asked = [...this.pending.values()].slice(-3).map((call) => `${call.kind} "${call.id}"`);
    let instead = `asks for ${asked.join(" and ")}`;
    if (settled) instead = settled.ok ? "returns" : `throws "${messageOf(settled.error)}"`;
    const recorded = `${entry.type.split(".")[0]} "${entry.id}"`;
    return { mismatch: `its history has ${recorded} next, but flow "${this.#flow.name}" now ${instead}.` };
  }

  #waitedEnough(): boolean {
    if (this.#stuck?.cursor === this.#cursor) return this.#stuck.overdue;
    const stuck = { cursor: this.#cursor, overdue: false };
    this.#stuck = stuck;
    setTimeout(() => {
      stuck.overdue = true;
      requestTurn(this.#driver);
    }, PATIENCE_MS);
    return false;
  }
}
