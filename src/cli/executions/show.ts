import { describeEvent, type ExecutionSummary, type Loom, type LoomEvent } from "../../index.ts";
import { formatTime, print, printJson } from "../output.ts";
import type { StoreOptions } from "../store-options.ts";
import { withLoom } from "../with-loom.ts";

export interface ShowFlags extends StoreOptions {
  readonly json?: boolean;
}

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

function formatElapsed(ms: number): string {
  const unit = UNITS.find(([, length]) => ms >= length);
  return unit ? `+${(ms / unit[1]).toFixed(1)} ${unit[0]}` : `+${Math.max(0, ms)} ms`;
}

function printHeading({ id, flow, version, status, startedAt, wakeAt }: ExecutionSummary): void {
  print(
    `execution  ${id}`,
    `flow       ${flow}, version ${version}`,
    `status     ${status}${wakeAt === undefined ? "" : `, next due ${formatTime(wakeAt)}`}`,
    `started    ${formatTime(startedAt)}`,
    "",
  );
}

function printTimeline(events: readonly LoomEvent[]): void {
  const start = events[0]?.at ?? 0;
  const width = String(events.length).length;
  for (const event of events) {
    const elapsed = formatElapsed(event.at - start).padStart(9);
    print(`${String(event.seq).padStart(width)}  ${elapsed}  ${describeEvent(event)}`);
  }
}

/** Field by field, so that a value which JSON cannot write leaves the rest of its event readable. */
async function asJson(events: readonly LoomEvent[]): Promise<object[]> {
  const { jsonText } = await import("../../run/index.ts");
  return events.map((event: LoomEvent): object => {
    const fields = Object.entries(event).filter(([, value]) => value !== undefined);
    return Object.fromEntries(fields.map(([key, value]) => [key, JSON.parse(jsonText(value))]));
  });
}

export async function show(id: string, flags: ShowFlags): Promise<void> {
  const events: LoomEvent[] = [];
  const execution = await withLoom(flags, "read", async (loom: Loom): Promise<ExecutionSummary> => {
    // The status is read first, so that the timeline is never behind it.
    const summary = await loom.status(id);
    for await (const event of loom.events({ executionId: id })) events.push(event);
    return summary;
  });
  if (flags.json) printJson({ execution, events: await asJson(events) });
  else {
    printHeading(execution);
    printTimeline(events);
  }
}
