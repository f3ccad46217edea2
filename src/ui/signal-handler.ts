import type { ReadableStream } from "node:stream/web";
import { setImmediate as nextImmediate } from "node:timers/promises";
import { InvalidInputError, StoreUnavailableError } from "../runtime/errors.ts";
import { within } from "../runtime/within.ts";
import { checkCount } from "./checks.ts";
import { isOutage } from "./records.ts";
import { type IngestResult, isContended, type SignalIngestor } from "./signal-ingestor.ts";
import type { Audience, Viewer } from "./viewer.ts";
import { wiringWarnings } from "./wiring-warnings.ts";

export interface SignalHandlerOptions {
  /** Default 65,536, which is four times the largest batch. */
  readonly maxBodyBytes?: number;
  /** How long to wait for the store, which rides out an outage for a minute, before a 503. Default 10,000. */
  readonly timeoutMs?: number;
  /** Gets each result, for the server's logs. Without it, each likely mistake in the wiring is one warning. */
  readonly onResult?: (result: IngestResult, viewer: Viewer) => void;
  /** Hears why a request got a 503 or a 500. Default `console.error`. */
  readonly onError?: (error: unknown) => void;
}

/** `viewer` is the host's authenticated session. Without one the batch is dropped, and the answer is the same. */
export type SignalHandler = (
  request: Request,
  viewer: Viewer | null | undefined,
  options?: { readonly audience?: Audience },
) => Promise<Response>;

const TOO_LARGE = Symbol("too large");

/**
 * Gives every well-formed POST the same bare 204, and only once its votes are durable. A 503 asks for a resend.
 *
 * @example app.post("/signals", (c) => handle(c.req.raw, viewerOf(c)));
 */
export function signalHandler(
  ingestor: Pick<SignalIngestor, "ingest">,
  { maxBodyBytes = 65_536, timeoutMs = 10_000, onResult, onError = console.error }: SignalHandlerOptions = {},
): SignalHandler {
  checkCount("maxBodyBytes", maxBodyBytes);
  checkCount("timeoutMs", timeoutMs);
  const warn = onResult ? undefined : wiringWarnings();
  return async (request, viewer, { audience } = {}): Promise<Response> => {
    if (request.method !== "POST") return bare(405, { allow: "POST" });
    if (!viewer) {
      warn?.("no-viewer");
      return bare(204);
    }
    try {
      const raw = await readJson(request, maxBodyBytes);
      // A body that cannot be used goes in too, so that it is charged to the viewer.
      const result = await storedWithin(timeoutMs, ingestor.ingest({ viewer, raw, audience }));
      onResult?.(result, viewer);
      for (const { reason } of result.rejected) warn?.(reason);
      if (raw === TOO_LARGE) return bare(413);
      if (result.rejected[0]?.reason === "malformed") return bare(400);
      return isContended(result) ? unavailable() : bare(204);
    } catch (error) {
      onError(error);
      return isOutage(error) ? unavailable() : bare(500);
    }
  };
}

let turnEnding: Promise<void> | undefined;

/** Batches that are vetted back to back, and not between the parsing of requests, find their code in the CPU's cache. */
function endOfTurn(): Promise<void> {
  turnEnding ??= nextImmediate().then(() => {
    turnEnding = undefined;
  });
  return turnEnding;
}

/** A vote that is given up on may still be written. That is safe, because its resend counts as the same batch. */
function storedWithin(ms: number, ingesting: Promise<IngestResult>): Promise<IngestResult> {
  const late = (): Error =>
    new StoreUnavailableError(`A batch was not stored within ${ms} ms. Check the store, or raise timeoutMs.`);
  return within(ms, ingesting, { late, keepAlive: true });
}

function bare(status: number, headers?: Record<string, string>): Response {
  return new Response(null, { status, headers });
}

function unavailable(): Response {
  return bare(503, { "retry-after": "1" });
}

/** Undefined for a body that is not JSON, or that the client broke off. */
async function readJson(request: Request, maxBytes: number): Promise<unknown> {
  const declared = request.headers.get("content-length");
  if (Number(declared) > maxBytes) return TOO_LARGE;
  // A server never delivers more than a declared length, and reading a body whole is much the faster way.
  const reading = declared === null ? readAtMost(request, maxBytes) : request.text();
  const text = await reading.catch(brokenOff);
  if (text === TOO_LARGE || text.length > maxBytes) return TOO_LARGE;
  await endOfTurn();
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Fetch throws a TypeError for a body that was consumed. A 400 for that would have the page drop a good batch. */
function brokenOff(error: unknown): string {
  if (!(error instanceof TypeError)) return "";
  throw new InvalidInputError("The request's body was already read. Mount the signal handler before any body parser.");
}

async function readAtMost({ body }: Request, maxBytes: number): Promise<string | typeof TOO_LARGE> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling would destroy the connection before the 413 is sent.
  for await (const chunk of (body as ReadableStream<Uint8Array> | null)?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > maxBytes) return TOO_LARGE;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
