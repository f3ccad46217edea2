/** Holds what callers were told and what really ran against what the store has. It uses no code of Loom's. */

import type { StoredExecution } from "./stored.ts";
import type { StepRun, Thaw } from "./witness.ts";

/** An answer that a caller received. */
export interface Acknowledgement {
  readonly execution: string;
  readonly of: "start" | "signal" | "result" | "outcome";
  readonly value?: unknown;
}

export interface Evidence {
  readonly acknowledged: Acknowledgement[];
  readonly witnessed: (StepRun | Thaw)[];
  readonly stored: Map<string, StoredExecution>;
}

export interface Findings {
  readonly violations: string[];
  /** Runs of a step whose result a fault kept from being recorded. At-least-once allows these. */
  readonly interruptedRuns: number;
  /** Steps that a worker had been cleared to start in the instant it was frozen. No lease can stop those. */
  readonly frozenRuns: number;
}

const EVENT_OF = {
  start: "execution.started",
  signal: "signal.received",
  result: "execution.completed",
  outcome: "outcome.recorded",
};

function* checkHistory(id: string, { status, tip, events }: StoredExecution): Generator<string> {
  if (events.length !== tip || events.some(({ seq }, index) => seq !== index + 1))
    yield `${id} has a gap in its history`;
  if (status !== "completed" || !events.some(({ type }) => type === EVENT_OF.result)) yield `${id} has no result`;
  const names = events.map(({ type, fields }) => `${type} ${fields.id ?? ""}`.trim());
  for (const [index, name] of names.entries()) if (names.indexOf(name) < index) yield `${id} records ${name} twice`;
}

function* checkAcknowledged({ acknowledged, stored }: Evidence): Generator<string> {
  for (const { execution, of, value } of acknowledged) {
    const event = stored.get(execution)?.events.find(({ type }) => type === EVENT_OF[of]);
    if (!event) yield `${execution} lost its acknowledged ${of}`;
    else if (of === "result" && event.fields.result !== value) yield `${execution} gave a caller another result`;
  }
}

/** What the store says that a decision, step or child gave. */
function recorded({ stored }: Evidence, execution: string, id: string): unknown {
  const event = stored.get(execution)?.events.findLast(({ fields }) => fields.id === id);
  return event?.fields.value ?? event?.fields.choice;
}

function checkRuns(evidence: Evidence): Findings {
  const findings = { violations: [] as string[], interruptedRuns: 0, frozenRuns: 0 };
  const keys = new Map<string, string>();
  const kept = new Set<string>();
  const justThawed = new Set<number>();
  for (const line of evidence.witnessed) {
    if ("thawed" in line) {
      justThawed.add(line.thawed);
      continue;
    }
    const { execution, step, idempotencyKey } = line;
    const name = `${execution} step ${step}`;
    const wasFrozen = justThawed.delete(line.pid);
    if (line.value === recorded(evidence, execution, step)) kept.add(name);
    else if (!kept.has(name)) findings.interruptedRuns++;
    else if (wasFrozen) findings.frozenRuns++;
    else findings.violations.push(`${name} ran again after the run that was recorded`);
    if ((keys.get(name) ?? idempotencyKey) !== idempotencyKey) findings.violations.push(`${name} changed its key`);
    keys.set(name, idempotencyKey);
    for (const [id, value] of Object.entries(line.saw)) {
      if (value !== recorded(evidence, execution, id)) findings.violations.push(`${name} acted on another ${id}`);
    }
  }
  for (const [id, { events }] of evidence.stored) {
    const unseen = events.filter(
      ({ type, fields }) => type === "step.completed" && !kept.has(`${id} step ${fields.id}`),
    );
    for (const { fields } of unseen)
      findings.violations.push(`${id} step ${fields.id} has a value that no run returned`);
  }
  return findings;
}

export function check(evidence: Evidence): Findings {
  const runs = checkRuns(evidence);
  const histories = [...evidence.stored].flatMap(([id, execution]) => [...checkHistory(id, execution)]);
  return { ...runs, violations: [...checkAcknowledged(evidence), ...histories, ...runs.violations] };
}
