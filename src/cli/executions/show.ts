import { inspect } from "node:util";
import { describeEvent, type ExecutionSummary, LIMITS, type Loom, type LoomEvent } from "../../index.ts";
import { duration } from "../../studio/duration.ts";
import { formatTime, type OutputFlags, print, printJsonPages, printPages } from "../output.ts";
import type { StoreOptions } from "../store-options.ts";
import { withLoom } from "../with-loom.ts";
import { EVENT_PAGE, eventPages } from "./pages.ts";

export type ShowFlags = StoreOptions & OutputFlags;

async function printTimeline(execution: ExecutionSummary, pages: AsyncIterable<LoomEvent[]>): Promise<void> {
  const { id, flow, version, status, startedAt, wakeAt } = execution;
  print(
    `execution  ${id}`,
    `flow       ${flow}, version ${version}`,
    `status     ${status}${wakeAt === undefined ? "" : `, next due ${formatTime(wakeAt)}`}`,
    `started    ${formatTime(startedAt)}`,
    "",
  );
  let width = 0;
  let failure: LoomEvent<"execution.failed"> | undefined;
  await printPages(pages, (events: LoomEvent[]): void => {
    width ||= String(events.length < EVENT_PAGE ? events.length : LIMITS.eventsPerExecution).length;
    const lineOf = (event: LoomEvent): string =>
      `${String(event.seq).padStart(width)}  ${`+${duration(event.at - startedAt)}`.padStart(9)}  ${describeEvent(event)}`;
    print(...events.map(lineOf));
    failure = events.findLast((event: LoomEvent) => event.type === "execution.failed") ?? failure;
  });
  // A line has no room for the stack and the cause, which are what a reader of a failure came for.
  if (status === "failed" && failure) print("", ...inspect(failure.error, { depth: 6 }).split("\n"));
}

async function printEvents(execution: ExecutionSummary, pages: AsyncIterable<LoomEvent[]>): Promise<void> {
  const { jsonText } = await import("../../run/index.ts");
  // Field by field, so that a value which JSON cannot write leaves the rest of its event readable.
  const jsonOf = ({ seq, at, type, ...rest }: LoomEvent): string => {
    const fields = Object.entries({ seq, at, type, ...rest }).filter(([, value]) => value !== undefined);
    return `{${fields.map(([key, value]) => `"${key}":${jsonText(value)}`)}}`;
  };
  await printJsonPages(pages, jsonOf, [`{"execution":${JSON.stringify(execution)},"events":`, "}"]);
}

export function show(id: string, flags: ShowFlags): Promise<void> {
  return withLoom(flags, "read", async (loom: Loom): Promise<void> => {
    // The status is read first, so that the timeline is never behind it.
    await (flags.json ? printEvents : printTimeline)(await loom.status(id), eventPages(loom, id));
  });
}
