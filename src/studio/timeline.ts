import { describeEvent, type EventType, type LoomEvent } from "../index.ts";
import { indexOfAction } from "../learning/index.ts";
import type { Alternative, TimelineEntry } from "./protocol.ts";
import { type DetailRequest, VALUE_FIELDS } from "./requests.ts";
import { valueText } from "./value-text.ts";

const MAX_ALTERNATIVES = 20;
/** What a reader came for is open. The rest is in each line's description, and a click away in full. */
const OPEN = ["context", "error"];
/** More than a description has room for. */
const LINE_LENGTH = 300;

export const SHOWN_TYPES: Record<NonNullable<DetailRequest["show"]>, readonly EventType[]> = {
  decisions: ["decision.recorded", "decision.failed"],
  outcomes: ["outcome.recorded"],
  errors: ["execution.failed", "execution.halted", "decision.failed", "step.retrying", "step.failed", "child.failed"],
};

export function entryOf(event: LoomEvent): TimelineEntry {
  const { seq, at, type } = event;
  const description = describeEvent(event);
  const values = VALUE_FIELDS.flatMap((name) => {
    const value: unknown = Reflect.get(event, name);
    if (value === undefined) return [];
    if (name !== "context" && description.endsWith(` ${valueText(value, LINE_LENGTH)}`)) return [];
    return [{ name, text: OPEN.includes(name) ? valueText(value) : undefined }];
  });
  const decision = event.type === "decision.recorded" ? decisionOf(event) : undefined;
  return { seq, at, type, description, values, related: relatedTo(event), decision };
}

function relatedTo(event: LoomEvent): string | undefined {
  if (event.type === "child.started") return event.childId;
  return event.type === "execution.forked" ? event.from : undefined;
}

function decisionOf(event: LoomEvent<"decision.recorded">): TimelineEntry["decision"] {
  const { choice, alternatives = [choice], policy, unit } = event;
  const { probabilities, propensity } = policy ?? {};
  const chosen = Math.max(event.alternatives ? -1 : 0, indexOfAction(alternatives, choice));
  const all = alternatives.map((action, i) => ({
    action,
    chosen: i === chosen,
    probability: probabilities?.[i] ?? (i === chosen ? propensity : undefined),
  }));
  if (all.length > MAX_ALTERNATIVES) {
    all.sort((a, b) => Number(b.chosen) - Number(a.chosen) || (b.probability ?? 0) - (a.probability ?? 0));
  }
  const listed = all.slice(0, MAX_ALTERNATIVES).map(
    ({ action, ...odds }): Alternative => ({
      ...odds,
      action: typeof action === "string" && action !== "" ? action : valueText(action),
    }),
  );
  return {
    alternatives: listed,
    unlisted: all.length - listed.length,
    weighable: propensity !== undefined,
    unit,
  };
}
