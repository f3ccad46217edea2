/** What a browser may say about a view: tokens, small whole numbers and booleans. No text, and no raw timing. */

export const SIGNAL_VERSION = 1;
export const MAX_SIGNALS_PER_BATCH = 64;
/** The most clicks or expands that count for one node. */
export const MAX_COUNT = 100;
/** Where dwell buckets 1, 2 and 3 begin. */
export const DWELL_BOUNDS_MS: readonly number[] = [1_000, 5_000, 30_000];
/** The first dwell bucket that counts as engagement: five seconds or more. */
export const ENGAGED_BUCKET = 2;
/** Every id and name in a batch has this form. */
const TOKEN = /^[\w.:-]{1,128}$/;

export type DwellBucket = 0 | 1 | 2 | 3;
export type Rating = 1 | 2 | 3 | 4 | 5;

interface AboutNode {
  /** The node's id, or its alias when it is restricted. */
  readonly node: string;
  /** The viewer was shown a placeholder for it. */
  readonly restricted?: boolean;
}

export interface ExposureSignal extends AboutNode {
  readonly kind: "exposure";
}

export interface CountSignal extends AboutNode {
  readonly kind: "engagement";
  readonly action: "click" | "expand";
  /** From 1 to `MAX_COUNT`. */
  readonly count: number;
}

export interface DwellSignal extends AboutNode {
  readonly kind: "engagement";
  readonly action: "dwell";
  readonly bucket: DwellBucket;
}

/** Without a `node`, it rates the whole view. */
export interface FeedbackSignal extends Partial<AboutNode> {
  readonly kind: "feedback";
  readonly rating: Rating;
}

export interface OutcomeSignal {
  readonly kind: "outcome";
  readonly name: string;
  readonly success: boolean;
}

export type EngagementSignal = CountSignal | DwellSignal;
export type Signal = ExposureSignal | EngagementSignal | FeedbackSignal | OutcomeSignal;

/** One version of one experience. */
export interface View {
  readonly experienceId: string;
  readonly versionHash: string;
}

export interface SignalBatch {
  readonly v: typeof SIGNAL_VERSION;
  /** A resend keeps it, so that the host counts the batch once. No two batches of one viewer may share it. */
  readonly batchId: string;
  readonly view: View;
  /** From 1 to `MAX_SIGNALS_PER_BATCH`, in the order they happened. */
  readonly signals: readonly Signal[];
}

export function isToken(value: unknown): value is string {
  return typeof value === "string" && TOKEN.test(value);
}

export function dwellBucket(ms: number): DwellBucket {
  return DWELL_BOUNDS_MS.filter((bound) => ms >= bound).length as DwellBucket;
}
