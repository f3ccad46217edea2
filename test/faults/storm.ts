/**
 * Sends errands through a fleet while faults strike it. The seed fixes which fault comes when and whom it hits,
 * and the operating system's scheduling does the rest.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom } from "../../src/learning/index.ts";
import type { Acknowledgement, Evidence } from "./checker.ts";
import type { Fleet, Worker } from "./fleet.ts";
import { readStored } from "./stored.ts";
import { readWitness, witness } from "./witness.ts";

export interface StormPlan {
  readonly executions: number;
  readonly workers: number;
  /** How many errands are under way at once. */
  readonly lanes: number;
  readonly seed?: number;
  readonly leaseMs?: number;
  readonly kills?: number;
  /** Each stops a worker for two and a half leases. */
  readonly freezes?: number;
  /** One more fault, such as a restart of the database. */
  readonly disrupt?: () => unknown;
  /** Where the workers connect, when that is not straight to the fleet's store. */
  readonly via?: string;
}

export interface StormRecord extends Evidence {
  /** What `onError` heard in the workers that survived. */
  readonly errors: string[];
}

/** Makes a call on some worker, and again on another if that one dies first. */
type Ask = (of: Acknowledgement["of"], call: (worker: Worker) => Promise<unknown>) => Promise<void>;

const KINDS = ["plain", "sleeps", "waits", "delegates"];

/** With no errand finished for this long, some execution is stuck. */
const STALL_MS = 40_000;

/** An acknowledged call is never made again, since that would put back whatever had been lost. */
async function runErrand(id: string, kind: string, ask: Ask): Promise<void> {
  if (kind === "plain") await ask("result", (worker) => worker.call("run", "errand", id, kind));
  else await ask("start", (worker) => worker.call("start", "errand", id, kind));
  if (kind === "waits") await ask("signal", (worker) => worker.call("signal", id));
  await ask("result", (worker) => worker.call("result", id));
  await ask("outcome", (worker) => worker.call("reward", id));
}

export async function runStorm(fleet: Fleet, plan: StormPlan): Promise<StormRecord> {
  const { executions, leaseMs = 10_000, kills = 0, freezes = 0, disrupt } = plan;
  const random = seededRandom(plan.seed ?? 1);
  const open = (): Promise<Worker> => fleet.open({ store: plan.via ?? fleet.store, leaseMs });
  const workers = await Promise.all(Array.from({ length: plan.workers }, open));
  const acknowledged: Acknowledgement[] = [];
  let [begun, finished, turn] = [0, 0, 0];
  let progressAt = Date.now();

  async function kill(slot: number): Promise<void> {
    await workers[slot]?.kill();
    workers[slot] = await open();
  }

  async function freeze(slot: number): Promise<void> {
    const { process: child } = workers[slot] as Worker;
    child.kill("SIGSTOP");
    await sleep(2.5 * leaseMs);
    witness(fleet.witness, { thawed: child.pid as number });
    child.kill("SIGCONT");
  }

  const faults = [...Array(kills).fill(kill), ...Array(freezes).fill(freeze), ...(disrupt ? [disrupt] : [])]
    .map((strike: (slot: number) => unknown) => ({
      strike,
      after: Math.floor(random() * (executions - plan.lanes)),
      delayMs: random() * 30,
      slot: Math.floor(random() * workers.length),
    }))
    .sort((a, b) => a.after - b.after);

  async function strikeAll(): Promise<void> {
    while (faults[0]) {
      const { strike, after, delayMs, slot } = faults[0];
      while (begun <= after) await sleep(2);
      await sleep(delayMs);
      faults.shift();
      await strike(slot);
    }
  }

  const askFor =
    (execution: string): Ask =>
    async (of, call) => {
      for (;;) {
        try {
          acknowledged.push({ execution, of, value: await call(workers[turn++ % workers.length] as Worker) });
          return;
        } catch (error) {
          if ((error as { code?: string }).code !== "CHILD_ENDED") throw error;
          await sleep(5);
        }
      }
    };

  async function lane(): Promise<void> {
    while (begun < executions) {
      // The errands may not run far ahead of the faults, or the last faults would hit idle workers.
      if (begun >= (faults[0]?.after ?? executions) + plan.lanes) await sleep(5);
      else {
        const n = begun++;
        await runErrand(`errand-${n}`, KINDS[n % KINDS.length] as string, askFor(`errand-${n}`));
        finished++;
        progressAt = Date.now();
      }
    }
  }

  async function watch(): Promise<void> {
    while (finished < executions) {
      if (Date.now() > progressAt + STALL_MS) throw new Error(`${begun - finished} errands are stuck.`);
      await sleep(50);
    }
  }

  await Promise.all([strikeAll(), watch(), ...Array.from({ length: plan.lanes }, lane)]);
  const errors = (await Promise.all(workers.map((worker) => worker.call("errors")))).flat();
  await Promise.all(workers.map((worker) => worker.kill()));
  return { acknowledged, errors, witnessed: readWitness(fleet.witness), stored: await readStored(fleet.store) };
}
