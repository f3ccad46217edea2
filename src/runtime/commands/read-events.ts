import { MAX_STREAM_EVENTS } from "../../log/append-queue.ts";
import type { ScannedStream } from "../../log/store.ts";
import { identify } from "../access.ts";
import type { EventFilter } from "../api.ts";
import { InvalidInputError } from "../errors.ts";
import type { EventSource, EventType, LoomEvent } from "../events.ts";
import { checkNumber } from "../limits.ts";
import { EXECUTION_PREFIX, idOf, summarize, toLoomEvent } from "../streams.ts";
import { openExecution, type Runtime } from "./runtime.ts";

function eventCount(what: string, value: number | undefined): number | undefined {
  if (value === undefined) return undefined;
  checkNumber(what, value);
  return Math.min(Math.floor(value), MAX_STREAM_EVENTS);
}

async function* readable(
  runtime: Runtime,
  filter: EventFilter<EventType>,
  types: readonly EventType[] | undefined,
): AsyncGenerator<ScannedStream[]> {
  const { store, access } = runtime;
  const { executionId, after, limit } = filter;
  if (executionId !== undefined) {
    const window = { types, after: eventCount("after", after), limit: eventCount("limit", limit) };
    const { row, events } = await openExecution(runtime, executionId, "read", filter, window);
    yield [{ stream: row.stream, events }];
    return;
  }
  if (after !== undefined || limit !== undefined) {
    throw new InvalidInputError("after and limit count within one execution. Give its executionId too.");
  }
  const principal = identify(access, filter);
  for await (const page of store.scan({ prefix: EXECUTION_PREFIX, types })) {
    if (!principal) yield page;
    else {
      const rows = await store.executions.list({ streams: page.map(({ stream }) => stream), limit: page.length });
      const allowed = new Set(
        rows.filter((row) => access.allows("read", principal, summarize(row))).map((row) => row.stream),
      );
      yield page.filter(({ stream }) => allowed.has(stream));
    }
  }
}

export function readEvents<Type extends EventType>(
  runtime: Runtime,
  filter: EventFilter<Type> = {},
): EventSource<Type> {
  async function* pages<T extends Type>(wanted?: readonly T[]): AsyncGenerator<LoomEvent<T>[]> {
    if (filter.types !== undefined && !Array.isArray(filter.types)) {
      throw new InvalidInputError('types is an array, as in ["decision.recorded"].');
    }
    const types = wanted?.filter((type) => filter.types?.includes(type) ?? true) ?? filter.types;
    for await (const streams of readable(runtime, filter, types)) {
      const page: LoomEvent<T>[] = [];
      for (const { stream, events } of streams) {
        const id = idOf(stream);
        for (const event of events) page.push(toLoomEvent(id, event));
      }
      yield page;
    }
  }
  return {
    pages,
    async *[Symbol.asyncIterator](): AsyncGenerator<LoomEvent<Type>> {
      for await (const page of pages<Type>()) yield* page;
    },
  };
}
