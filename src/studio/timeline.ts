import { describeEvent, type EventType, type LoomEvent } from "../index.ts";
import { indexOfAction } from "../learning/index.ts";
import type { Alternative, TimelineEntry } from "./protocol.ts";
import type { DetailRequest } from "./requests.ts";
import { valueText } from "./value-text.ts";

const MAX_ALTERNATIVES = 20;
const VALUE_FIELDS = ["input", "override", "context", "value", "payload", "result", "error"];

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
    return value === undefined ? [] : [{ name, text: valueText(value) }];
  }).filter(({ name, text }) => name === "context" || !description.endsWith(` ${text}`));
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
