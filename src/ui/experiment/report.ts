import type { EventStore } from "../../log/store.ts";
import type { EventSource, EventType, LoomEvent } from "../../runtime/events.ts";
import { idOf, streamOf, toLoomEvent } from "../../runtime/streams.ts";
import { evaluateVariants, type ReportOptions, type VariantsReport } from "../evaluate-variants.ts";
import { executionPrefix, readDefinition } from "./definition.ts";

/** An experiment's rows, winner and reasons. A read-only Loom will do, and no key is needed. */
export async function experimentReport(
  { store }: { readonly store: EventStore },
  name: string,
  options: ReportOptions = {},
): Promise<VariantsReport> {
  const { variants, thresholds } = await readDefinition(store, name);
  return evaluateVariants(eventsOf(store, name), {
    ...options,
    thresholds: options.thresholds ?? thresholds,
    rewardId: name,
    decision: name,
    variants,
  });
}

/** Only this experiment's executions are read, however many others the store holds. */
function eventsOf(store: EventStore, name: string): EventSource {
  return {
    async *pages<Type extends EventType>(types?: readonly Type[]): AsyncGenerator<LoomEvent<Type>[]> {
      for await (const page of store.scan({ prefix: streamOf(executionPrefix(name)), types })) {
        yield page.flatMap(({ stream, events }) => events.map((event) => toLoomEvent<Type>(idOf(stream), event)));
      }
    },
    async *[Symbol.asyncIterator](): AsyncGenerator<LoomEvent> {
      for await (const page of this.pages()) yield* page;
    },
  };
}
