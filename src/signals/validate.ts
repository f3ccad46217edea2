import {
  DWELL_BOUNDS_MS,
  type DwellBucket,
  isToken,
  MAX_COUNT,
  MAX_SIGNALS_PER_BATCH,
  type Rating,
  SIGNAL_VERSION,
  type Signal,
  type SignalBatch,
} from "./signal.ts";

/** `problem` names a path and a rule. It never quotes the input, so it is safe to log. */
export type BatchValidation =
  { readonly ok: true; readonly batch: SignalBatch } | { readonly ok: false; readonly problem: string };

type Fields = Readonly<Record<string, unknown>>;

const NOT_A_TOKEN = "must be 1 to 128 letters, digits or _ . : -";

/** Checks parsed JSON, and never throws. The batch is a copy with the known fields alone, so no other gets further. */
export function validateSignalBatch(raw: unknown): BatchValidation {
  try {
    const batch = readBatch(raw);
    return typeof batch === "string" ? { ok: false, problem: batch } : { ok: true, batch };
  } catch {
    // Only a getter or a proxy can throw here.
    return { ok: false, problem: "a batch must be plain data" };
  }
}

/** How many signals a batch says it holds, at least 1, found without looking at any of them. */
export function claimedSignalCount(raw: unknown): number {
  try {
    const signals = isObject(raw) ? raw.signals : undefined;
    return Array.isArray(signals) && signals.length > 1 ? signals.length : 1;
  } catch {
    return 1;
  }
}

function readBatch(raw: unknown): SignalBatch | string {
  if (!isObject(raw)) return "a batch must be an object";
  const { v, batchId, view, signals } = raw;
  if (v !== SIGNAL_VERSION) return `v must be ${SIGNAL_VERSION}`;
  if (!isToken(batchId)) return `batchId ${NOT_A_TOKEN}`;
  if (!isObject(view)) return "view must be an object";
  const { experienceId, versionHash } = view;
  if (!isToken(experienceId)) return `view.experienceId ${NOT_A_TOKEN}`;
  if (!isToken(versionHash)) return `view.versionHash ${NOT_A_TOKEN}`;
  const count = Array.isArray(signals) ? signals.length : 0;
  if (!isWhole(count, 1, MAX_SIGNALS_PER_BATCH)) return `signals must be a list of 1 to ${MAX_SIGNALS_PER_BATCH}`;
  const copies: Signal[] = [];
  for (let i = 0; i < count; i++) {
    const signal = readSignal((signals as unknown[])[i]);
    if (typeof signal === "string") return `signals[${i}]${signal}`;
    copies.push(signal);
  }
  return { v, batchId, view: { experienceId, versionHash }, signals: copies };
}

function readSignal(raw: unknown): Signal | string {
  if (!isObject(raw)) return " must be an object";
  const { kind } = raw;
  if (kind === "outcome") {
    const { name, success } = raw;
    if (!isToken(name)) return `.name ${NOT_A_TOKEN}`;
    return typeof success === "boolean" ? { kind, name, success } : ".success must be true or false";
  }
  if (kind !== "exposure" && kind !== "engagement" && kind !== "feedback") {
    return ".kind must be exposure, engagement, feedback or outcome";
  }
  const { node, restricted } = raw;
  if (restricted !== undefined && typeof restricted !== "boolean") return ".restricted must be true or false";
  if (kind === "feedback" && node === undefined && !restricted) {
    const { rating } = raw;
    return isRating(rating) ? { kind, rating } : NOT_A_RATING;
  }
  if (!isToken(node)) return `.node ${NOT_A_TOKEN}`;
  const signal = readNodeSignal(kind, node, raw);
  return restricted && typeof signal !== "string" ? { ...signal, restricted } : signal;
}

const NOT_A_RATING = ".rating must be a whole number from 1 to 5";

type NodeSignal = Exclude<Signal, { kind: "outcome" }>;

function readNodeSignal(kind: NodeSignal["kind"], node: string, raw: Fields): NodeSignal | string {
  if (kind === "exposure") return { kind, node };
  const { action, count, bucket, rating } = raw;
  if (kind === "feedback") return isRating(rating) ? { kind, node, rating } : NOT_A_RATING;
  if (action === "dwell") {
    if (isWhole(bucket, 0, DWELL_BOUNDS_MS.length)) return { kind, node, action, bucket: bucket as DwellBucket };
    return `.bucket must be a whole number from 0 to ${DWELL_BOUNDS_MS.length}`;
  }
  if (action !== "click" && action !== "expand") return ".action must be click, expand or dwell";
  if (isWhole(count, 1, MAX_COUNT)) return { kind, node, action, count };
  return `.count must be a whole number from 1 to ${MAX_COUNT}`;
}

function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isWhole(value: unknown, least: number, most: number): value is number {
  return Number.isInteger(value) && (value as number) >= least && (value as number) <= most;
}

function isRating(value: unknown): value is Rating {
  return isWhole(value, 1, 5);
}
