/** An experiment as the store knows it, which is all that a reader without its key needs. */

import { isDeepStrictEqual } from "node:util";
import type { GateThresholds } from "../../learning/index.ts";
import type { EventStore, StoredEvent } from "../../log/store.ts";
import { show } from "../../runtime/limits.ts";
import { ExperimentConflictError, ExperimentNotFoundError } from "../errors.ts";
import type { KeyRing, Pseudonyms } from "../pseudonyms.ts";
import { fromRecord, toRecord } from "../records.ts";
import type { RewardWeights } from "../vote-log.ts";

/** Plain JSON. */
export interface ExperimentDefinition {
  readonly name: string;
  /** Sorted, as `outcomes` is. */
  readonly variants: readonly string[];
  readonly outcomes: readonly string[];
  readonly weights: RewardWeights;
  /** The only part that may change. */
  readonly thresholds: GateThresholds;
  readonly startedAt: number;
}

export type WantedDefinition = Omit<ExperimentDefinition, "startedAt">;

interface StoredDefinition extends ExperimentDefinition {
  readonly keyId: string;
}

const PREFIX = "experiment/";
const FIXED = ["variants", "outcomes", "weights"] as const;

export function flowName(experiment: string): string {
  return `experiment:${experiment}`;
}

/** How the id of each of its executions begins. The viewer's unit follows. */
export function executionPrefix(experiment: string): string {
  return `${flowName(experiment)}:`;
}

export function checkUnchanged(stored: WantedDefinition, wanted: WantedDefinition): void {
  const changed = FIXED.find((part) => !isDeepStrictEqual(stored[part], wanted[part]));
  if (changed) {
    throw new ExperimentConflictError(
      `Experiment "${wanted.name}" began with the ${changed} ${show(stored[changed])}, and is now given ` +
        `${show(wanted[changed])}. Its viewers could not be pooled, so give the new experiment a new name.`,
    );
  }
}

/** Stores the definition unless it is there, and returns the key that the experiment began with. */
export async function define(store: EventStore, wanted: WantedDefinition, keys: KeyRing): Promise<Pseudonyms> {
  const stream = PREFIX + wanted.name;
  for (;;) {
    const { tip, events } = await store.read(stream);
    const stored = tip > 0 ? latest(events) : { ...wanted, startedAt: store.now(), keyId: keys[0].keyId };
    checkUnchanged(stored, wanted);
    const key = keys.find(({ keyId }) => keyId === stored.keyId);
    if (!key) {
      throw new ExperimentConflictError(
        `Experiment "${wanted.name}" began under another pseudonymKey, without which its viewers would be assigned ` +
          "and counted again. Put that key in previousKeys, or use a new name.",
      );
    }
    if (tip > 0 && isDeepStrictEqual(stored.thresholds, wanted.thresholds)) return key;
    const record = toRecord("experiment.defined", store.now(), { ...stored, thresholds: wanted.thresholds });
    if ((await store.append({ stream, expectedTip: tip, events: [record] })) === "appended") return key;
  }
}

export async function readDefinition(store: EventStore, name: string): Promise<ExperimentDefinition> {
  const { events } = await store.read(PREFIX + name);
  if (events.length === 0) throw new ExperimentNotFoundError(name);
  return withoutKey(latest(events));
}

/** The store's experiments, oldest first. A read-only Loom will do, and no key is needed. */
export async function listExperiments({ store }: { readonly store: EventStore }): Promise<ExperimentDefinition[]> {
  const found: ExperimentDefinition[] = [];
  for await (const page of store.scan({ prefix: PREFIX })) {
    for (const { events } of page) found.push(withoutKey(latest(events)));
  }
  return found;
}

function latest(events: readonly StoredEvent[]): StoredDefinition {
  return fromRecord(events.at(-1) as StoredEvent);
}

function withoutKey({ keyId: _, ...definition }: StoredDefinition): ExperimentDefinition {
  return definition;
}
