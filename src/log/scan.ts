import type { ScannedStream, ScanOptions, StoredEvent } from "./store.ts";

export type StreamHead = readonly [n: number, name: string, tip: number];
export type EventRow = readonly [n: number, seq: number, type: string, at: number, data: string];

/** The queries behind a scan. `from` and `to` bound the streams' names. */
export interface ScanQueries {
  /** Any `limit` streams, found through the index on names. */
  named(from: string, to: string, limit: number): Promise<StreamHead[]>;
  /** The next `limit` streams in order of creation. */
  following(from: string, to: string, after: number, limit: number): Promise<StreamHead[]>;
  /** Ordered by stream, then by `seq`. */
  events(streams: number[], types: readonly string[] | undefined): Promise<EventRow[]>;
}

const HEADS_PER_QUERY = 2000;
const MOST_EVENTS = 4000;
/** V8 collects a string of up to about this length while it is young, which keeps a long scan small. */
const PAGE_LENGTH = 96 * 1024;

async function* heads(queries: ScanQueries, prefix: string): AsyncGenerator<StreamHead[]> {
  const end = `${prefix}\u{10FFFF}\u{10FFFF}`;
  // A few pins among a million executions are found by name, without walking past the others.
  const few = await queries.named(prefix, end, HEADS_PER_QUERY);
  if (few.length < HEADS_PER_QUERY) {
    yield few.sort((a, b) => a[0] - b[0]);
    return;
  }
  for (let after: number | undefined = 0; after !== undefined; ) {
    const found: StreamHead[] = await queries.following(prefix, end, after, HEADS_PER_QUERY);
    yield found;
    after = found[HEADS_PER_QUERY - 1]?.[0];
  }
}

export async function streamNames(queries: ScanQueries, prefix: string): Promise<string[]> {
  const names: string[] = [];
  for await (const found of heads(queries, prefix)) for (const [, name] of found) names.push(name);
  return names;
}

export function toEvent(row: EventRow): StoredEvent {
  return { seq: row[1], type: row[2], at: row[3], data: row[4] };
}

async function readPage(queries: ScanQueries, page: StreamHead[], options: ScanOptions): Promise<ScannedStream[]> {
  const rows = await queries.events(
    page.map((head) => head[0]),
    options.types,
  );
  const streams: ScannedStream[] = [];
  let next = 0;
  for (const [n, stream] of page) {
    const events: StoredEvent[] = [];
    for (let row = rows[next]; row?.[0] === n; row = rows[++next]) events.push(toEvent(row));
    if (events.length > 0) streams.push({ stream, events });
  }
  return streams;
}

/** Each page is its own query, so a long scan holds no transaction open and its memory stays flat. */
export async function* scanStreams(queries: ScanQueries, options: ScanOptions): AsyncGenerator<ScannedStream[]> {
  let wanted = 32;
  for await (const found of heads(queries, options.prefix)) {
    for (let start = 0, end = 0; start < found.length; start = end) {
      for (let size = 0; end < found.length && size < wanted; end++) size += (found[end] as StreamHead)[2];
      const page = await readPage(queries, found.slice(start, end), options);
      let length = 0;
      for (const { events } of page) for (const { data } of events) length += data.length;
      // Pages grow while events are small, and shrink when they are large.
      wanted = Math.min(MOST_EVENTS, 2 * wanted, Math.ceil((wanted * PAGE_LENGTH) / length));
      if (page.length > 0) yield page;
    }
  }
}
