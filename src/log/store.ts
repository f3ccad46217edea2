/**
 * The log is a set of named streams. A stream only grows, and only at the tip its writer expects, so
 * of two writers one wins and the other is told. An append is durable when its promise resolves.
 *
 * Names are `kind/rest`. The runtime owns `execution/`, `pin/` and `compaction/`.
 */

import type { ExecutionChange, ExecutionIndex, ExecutionRow } from "./execution-index.ts";

export interface NewEvent {
  readonly type: string;
  /** Milliseconds since the epoch, a whole number. */
  readonly at: number;
  /** Well-formed text without control characters, which anything from `JSON.stringify` is. */
  readonly data: string;
}

export interface StoredEvent extends NewEvent {
  /** The position in its stream, from 1. */
  readonly seq: number;
}

export interface Append {
  readonly stream: string;
  /** The `seq` of the last event that the writer knows of. 0 creates the stream. */
  readonly expectedTip: number;
  readonly events: readonly NewEvent[];
  /** For an execution's stream, what else changes in the same transaction. */
  readonly execution?: ExecutionChange;
}

/** On a conflict nothing was written: read the stream again and decide anew. */
export type AppendResult = "appended" | "conflict";

export interface ReadOptions {
  /** Only events after this `seq`. */
  readonly after?: number;
  readonly types?: readonly string[];
  readonly limit?: number;
}

/** One consistent reading of a stream. A stream that does not exist has tip 0. */
export interface StreamSlice {
  readonly tip: number;
  readonly events: StoredEvent[];
  readonly execution?: ExecutionRow;
}

export interface ScanOptions {
  /** Only streams whose names begin with this. */
  readonly prefix: string;
  readonly types?: readonly string[];
}

export interface ScannedStream {
  readonly stream: string;
  readonly events: StoredEvent[];
}

export interface EventStore {
  /** Appends made together share one transaction, and one's conflict fails it alone. */
  append(append: Append): Promise<AppendResult>;
  read(stream: string, options?: ReadOptions): Promise<StreamSlice>;
  /** Pages of whole streams, oldest first. A stream with no event of `types` is left out. */
  scan(options: ScanOptions): AsyncIterable<ScannedStream[]>;
  /** The names that begin with `prefix`, oldest first. */
  names(prefix: string): Promise<string[]>;
  /** Deletes a stream for good, for data that a person may ask to have removed. */
  erase(stream: string): Promise<void>;
  /** The time by the store's clock, which all processes on it share. */
  now(): number;
  /** Commits what is queued, then lets go of the file or connections. */
  close(): Promise<void>;
  readonly executions: ExecutionIndex;
}
