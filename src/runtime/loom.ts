import { openStore, type StoreLocation } from "../log/open-store.ts";
import type { EventStore } from "../log/store.ts";
import { executionAccessPolicy, requireHost } from "./access.ts";
import type { Loom, LoomOptions, PinEntry } from "./api.ts";
import { cancel } from "./commands/cancel.ts";
import { checkReplay } from "./commands/check-replay.ts";
import { compact } from "./commands/compact.ts";
import { fork } from "./commands/fork.ts";
import { list } from "./commands/list.ts";
import { readEvents } from "./commands/read-events.ts";
import { OutcomeRecorder } from "./commands/record-outcome.ts";
import { retry } from "./commands/retry.ts";
import { NO_EVENTS, openExecution, type Runtime } from "./commands/runtime.ts";
import { signal } from "./commands/signal.ts";
import { resultOf, Starter } from "./commands/start.ts";
import { ClosedError, InvalidInputError, messageOf } from "./errors.ts";
import { FlowRegistry } from "./flow-registry.ts";
import { checkFields, checkNumber } from "./limits.ts";
import { Pins } from "./pins.ts";
import { Results } from "./results.ts";
import { summarize } from "./streams.ts";
import { Worker } from "./worker/worker.ts";

/** Any time before 1973 is surely a duration, given by mistake. */
const EARLIEST_DEADLINE = 1e11;

const OPTIONS = ["store", "schema", "flows", "access", "worker", "concurrency", "leaseMs", "onError"];

function isStore(store: StoreLocation | EventStore): store is EventStore {
  return typeof (store as EventStore | undefined)?.append === "function";
}

/** A store that is down fails many executions at once, and one warning says it. */
function warnSparingly(): (error: unknown) => void {
  let quietUntil = 0;
  return (error) => {
    if (Date.now() < quietUntil) return;
    quietUntil = Date.now() + 10_000;
    process.emitWarning(messageOf(error), "LoomWarning");
  };
}

/** A handler that throws must not take the worker's loop with it. */
function reportTo(onError: LoomOptions["onError"]): (error: unknown) => void {
  const warn = warnSparingly();
  return (error) => void (async () => (onError ?? warn)(error))().catch(() => warn(error));
}

function checkOptions(options: LoomOptions): void {
  checkFields("The options of createLoom", options, OPTIONS);
  if (options.flows !== undefined && !Array.isArray(options.flows)) {
    throw new InvalidInputError("flows is an array, as in { flows: [support] }.");
  }
  if (options.access !== undefined && typeof options.access?.allows !== "function") {
    throw new InvalidInputError("access is a policy. Make one with executionAccessPolicy({ rules, strict }).");
  }
}

/**
 * Opens a store and, unless `worker` is false, starts running and resuming the given flows.
 *
 * @example
 * const loom = await createLoom({ store: "loom.db", flows: [support] });
 * const reply = await loom.run(support, ticket, { id: ticket.id });
 */
export async function createLoom(options: LoomOptions): Promise<Loom> {
  checkOptions(options);
  const { access = executionAccessPolicy(), concurrency = 1000, leaseMs = 10_000 } = options;
  const onError = reportTo(options.onError);
  checkNumber("concurrency", concurrency, 1);
  checkNumber("leaseMs", leaseMs, 100);
  const flows = new FlowRegistry();
  for (const flow of options.flows ?? []) flows.add(flow, false);

  const store = isStore(options.store) ? options.store : await openStore(options.store, { schema: options.schema });
  const closeStore = async (): Promise<void> => (store === options.store ? undefined : store.close());
  const pins = new Pins(store);
  const results = new Results(store, (id) => worker?.resident(id) !== undefined);
  const newWorker = (): Worker =>
    new Worker({
      store,
      flows,
      pins,
      results,
      concurrency: Math.floor(concurrency),
      leaseMs: Math.ceil(leaseMs),
      onError,
    });
  const worker: Worker | undefined = options.worker === false ? undefined : newWorker();
  const workers = new Set(worker ? [worker] : []);
  const runtime: Runtime = { store, access, flows, pins, results, worker };
  const starter = new Starter(runtime);
  const outcomes = new OutcomeRecorder(runtime);
  try {
    await worker?.start();
  } catch (error) {
    await closeStore();
    throw error;
  }

  let closing: Promise<void> | undefined;
  let closed = false;
  /** Steps may still use the runtime while `close` waits for them, so it is refused only after that. */
  const whileOpen = <Args extends unknown[], Result>(call: (...args: Args) => Promise<Result>) => {
    return (...args: Args): Promise<Result> =>
      closed ? Promise.reject(new ClosedError("This Loom is closed. Make another with createLoom.")) : call(...args);
  };

  return {
    store,
    run: whileOpen((flow, input, start) => starter.run(flow, input, start)),
    start: whileOpen((flow, input, start) => starter.start(flow, input, start)),
    result: whileOpen((id, caller) => resultOf(runtime, id, caller)),
    status: whileOpen(async (id, caller) =>
      summarize((await openExecution(runtime, id, "read", caller, NO_EVENTS)).row),
    ),
    list: whileOpen((filter) => list(runtime, filter)),
    events: (filter) => readEvents(runtime, filter),
    signal: whileOpen((id, name, payload, sender) => signal(runtime, id, name, payload, sender)),
    cancel: whileOpen((id, caller) => cancel(runtime, id, caller)),
    retry: whileOpen((id, caller) => retry(runtime, id, caller)),
    fork: whileOpen((id, how) => fork(runtime, id, how)),
    replay: whileOpen((id, caller) => checkReplay(runtime, id, caller)),
    recordOutcome: whileOpen((id, outcome, caller) => outcomes.record(id, outcome, caller)),
    pin: whileOpen(async (name, manifest, how = {}) => {
      requireHost(access, "pin", how);
      return pins.pin(name, manifest, how) as Promise<PinEntry<never>>;
    }),
    rollback: whileOpen(async (name, how = {}) => {
      requireHost(access, "roll back", how);
      return pins.rollback(name, how);
    }),
    pins: whileOpen(async (name, how) => {
      requireHost(access, "read pins", how);
      return pins.list(name, how?.last) as Promise<PinEntry<never>[]>;
    }),
    compact: whileOpen(async (how) => {
      requireHost(access, "compact", how);
      return compact(store, how?.olderThan);
    }),
    register(flow, { replace = false } = {}): void {
      flows.add(flow, replace);
      worker?.poke();
    },
    drain: whileOpen(async ({ deadline } = {}) => {
      if (worker)
        throw new InvalidInputError("This Loom has a worker, which does all due work. Use drain with worker: false.");
      if (closing) throw new ClosedError("This Loom is closing. Make another with createLoom.");
      if (deadline !== undefined)
        checkNumber("deadline, a time such as Date.now() + 20_000,", Number(deadline), EARLIEST_DEADLINE);
      const temporary = newWorker();
      workers.add(temporary);
      try {
        return { executions: await temporary.drain(Number(deadline ?? Number.POSITIVE_INFINITY) - Date.now()) };
      } finally {
        workers.delete(temporary);
      }
    }),
    close({ graceMs = 2000 } = {}): Promise<void> {
      closing ??= Promise.all([...workers].map((each) => each.stop(graceMs)))
        .then(() => {})
        .finally(() => {
          closed = true;
          results.close();
          return closeStore();
        });
      return closing;
    },
  };
}
