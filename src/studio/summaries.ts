import { LRUCache } from "lru-cache";
import { type CreditOptions, type DecisionSummary, summarizeLog } from "../learning/index.ts";
import { jsonText } from "../run/index.ts";
import type { DatedSummary } from "./protocol.ts";
import type { SummaryRequest } from "./requests.ts";
import type { Scan } from "./scan.ts";
import { MAX_ROWS } from "./wording.ts";

const PERIODS = 72;
const HOUR = 3_600_000;
/** A summary that came quicker than this is read afresh each time. */
const WORTH_KEEPING_MS = 1500;

export function creditOf({ decision, outcome, missingReward, discount, minAgeHours }: SummaryRequest): CreditOptions {
  const until = minAgeHours === undefined ? undefined : Date.now() - minAgeHours * HOUR;
  return { decision, outcome, missingReward, discount, until };
}

/** A choice may be any value, and a model's may be pages of text. Those past the table's end are only counted. */
function forPage(decision: DecisionSummary<unknown>): DecisionSummary<unknown> {
  const actions = decision.actions.map(({ action, ...traffic }, i) => ({
    ...traffic,
    action: i < MAX_ROWS ? JSON.parse(jsonText(action)) : null,
  }));
  return { ...decision, actions };
}

export class Summaries {
  readonly #kept = new LRUCache<string, DatedSummary>({ max: 16 });

  async read(scan: Scan, { fresh, ...request }: SummaryRequest): Promise<DatedSummary> {
    const key = JSON.stringify(request);
    const kept = fresh ? undefined : this.#kept.get(key);
    if (kept) return kept;
    const readAt = Date.now();
    await scan.begin("Reading the log");
    const options = { ...creditOf(request), rewardRange: request.rewardRange, periods: PERIODS };
    const whole = await scan.read((loom) => summarizeLog<unknown>(loom.events(), options));
    const summary = { ...whole, decisions: whole.decisions.map(forPage), readAt };
    if (Date.now() - readAt > WORTH_KEEPING_MS) this.#kept.set(key, summary);
    else this.#kept.delete(key);
    return summary;
  }
}
