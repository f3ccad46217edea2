import { createReadStream, statSync } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { InvalidInputError, LimitExceededError, messageOf } from "../../learning/index.ts";
import { LOG_LIMITS } from "./rows.ts";

/** In bytes. The rows of so small a piece stay in the processor's cache, and few outlive a garbage collection. */
const PIECE = 16_384;

export interface TextChunk {
  /** Every line end is `\n`. */
  readonly text: string;
  readonly progress: number;
  readonly last: boolean;
}

/** A file's text, a chunk at a time. Bytes that are not in `encoding` are refused, never replaced. */
export async function* readText(path: string, encoding: string = "utf-8"): AsyncGenerator<TextChunk> {
  const file = createReadStream(path, { highWaterMark: 16 * PIECE });
  // The loop below hears of a failure in either stream.
  const bytes = /\.gz$/i.test(path) ? pipeline(file, createGunzip({ chunkSize: 65_536 }), (): void => {}) : file;
  try {
    const size = statSync(path).size;
    const decoder = new TextDecoder(encoding, { fatal: true });
    let held = "";
    for await (const chunk of bytes) {
      for (let from = 0; from < chunk.length; from += PIECE) {
        const text: string = held + decoder.decode(chunk.subarray(from, from + PIECE), { stream: true });
        held = text.endsWith("\r") ? "\r" : "";
        yield { text: unixLines(held ? text.slice(0, -1) : text), progress: file.bytesRead / size, last: false };
      }
    }
    yield { text: unixLines(held + decoder.decode()), progress: 1, last: true };
  } catch (cause) {
    const undecodable = (cause as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA";
    const problem = undecodable
      ? `is not ${encoding} text. Save it as UTF-8, or name its encoding, as in --encoding windows-1252 or --encoding utf-16le.`
      : `could not be read: ${messageOf(cause)}.`;
    throw new InvalidInputError(`${path} ${problem}`, { cause });
  } finally {
    bytes.destroy();
  }
}

function unixLines(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

/** Bounds the part of a row that is carried from one chunk to the next. */
export function checkRowLength(path: string, row: number, unfinished: string): void {
  if (unfinished.length <= LOG_LIMITS.rowLength) return;
  throw new LimitExceededError(
    `${path}, row ${row} runs past ${LOG_LIMITS.rowLength} characters. Look for a quote that is never closed, or a missing line end.`,
  );
}
