import { type EventRow, toEvent } from "../scan.ts";
import { ROW_COLUMNS } from "../shared-sql.ts";
import type { ReadOptions, StreamSlice } from "../store.ts";
import { columns } from "./append.ts";
import type { Query } from "./connection.ts";
import { KEPT_PLANS } from "./fragments.ts";

export interface Read extends ReadOptions {
  readonly stream: string;
}

/** For each stream that exists, its events and then a row without a type, holding its tip and execution. */
export function readFunction(s: string): string {
  return `
    CREATE FUNCTION ${s}.read(names text[], afters int[], kinds jsonb[], limits bigint[])
    RETURNS TABLE (place int, number int, kind text, moment bigint, payload text) STABLE ${KEPT_PLANS} AS $$
    BEGIN
      RETURN QUERY SELECT i - 1, e.* FROM generate_subscripts(names, 1) i,
        LATERAL (SELECT ${ROW_COLUMNS} FROM ${s}.streams WHERE name = names[i] OFFSET 0) s,
        LATERAL (
          (SELECT seq, type, at, data FROM ${s}.events
           WHERE n = s.n AND seq > afters[i] AND (kinds[i] IS NULL OR kinds[i] ? type) ORDER BY seq LIMIT limits[i])
          UNION ALL SELECT tip, NULL, 0, CASE WHEN flow IS NOT NULL THEN row_to_json(s)::text END) e;
    END $$;`;
}

type ReadRow = readonly [place: number, seq: number, type: string | null, at: number, data: string | null];

export async function readStreams(query: Query, s: string, reads: Read[]): Promise<StreamSlice[]> {
  const ranges = reads.map(({ stream, after = 0, types, limit }) => [stream, after, JSON.stringify(types), limit]);
  const rows = await query<ReadRow>(`SELECT * FROM ${s}.read($1, $2, $3, $4)`, columns(4, ranges), "array");
  const slices = reads.map((): StreamSlice => ({ tip: 0, events: [] }));
  for (const row of rows) {
    const [place, seq, type, , data] = row;
    const { events } = slices[place] as StreamSlice;
    if (type !== null) events.push(toEvent(row as EventRow));
    else slices[place] = { tip: seq, events, execution: data === null ? undefined : JSON.parse(data) };
  }
  return slices;
}
