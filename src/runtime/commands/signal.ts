import { randomUUID } from "node:crypto";
import type { SignalOptions } from "../api.ts";
import { encode } from "../codec.ts";
import { ExecutionStateError } from "../errors.ts";
import { signalMessage } from "../lifecycle.ts";
import { checkName } from "../limits.ts";
import { toEntry } from "../streams.ts";
import { NO_EVENTS, openExecution, type Runtime } from "./runtime.ts";

export async function signal(
  runtime: Runtime,
  id: string,
  name: string,
  payload: unknown,
  options: SignalOptions = {},
): Promise<{ accepted: boolean }> {
  const { store, worker } = runtime;
  const { key = randomUUID() } = options;
  checkName("A signal's name", name);
  checkName("A signal's key", key);
  const { row, principal: sender } = await openExecution(runtime, id, "signal", options, NO_EVENTS);
  if (row.status === "completed" || row.status === "cancelled") {
    // A sender who repeats a signal after a lost answer must not be told that it failed.
    const { events } = await store.read(row.stream, { types: ["signal.received"] });
    if (events.some((event) => toEntry<"signal.received">(event).key === key)) return { accepted: false };
    throw new ExecutionStateError(
      `Execution "${id}" is ${row.status}, so nothing will receive signal "${name}". Check the id.`,
    );
  }
  const fields = { key, name, payload, sender, sentAt: store.now() };
  const data = encode(fields, `The payload of signal "${name}"`);
  const accepted = await store.executions.send(signalMessage(id, fields, data));
  worker?.poke();
  return { accepted };
}
