/** The database function that writes a batch, and the form in which it takes one. Both are part of the format. */

import { COMMIT_DURABLY, KEPT_PLANS, NOW } from "./fragments.ts";

// Stored text holds no control characters, so these can part values, which spares escaping them.
const COLUMN_END = "\x1d";
const NULL = "\x1e";
const VALUE_END = "\x1f";

/** The first twelve have a value for each append. The rest have one for each event, and `places` names its append. */
const APPEND_COLUMNS = [
  ...["names text", "expected int", "tips int", "epochs int", "flows text", "versions text", "tenants text"],
  ...["principals text", "parents text", "statuses text", "owners text", "wakes bigint"],
  ...["places int", "seqs int", "types text", "ats bigint", "datas text"],
];

export function pack(columns: readonly (readonly unknown[])[]): string {
  return columns.map((column) => column.map((value) => value ?? NULL).join(VALUE_END)).join(COLUMN_END);
}

function unpack(column: string, index: number): string {
  return `${column}[] := string_to_array(parts[${index + 1}], chr(${VALUE_END.charCodeAt(0)}), chr(${NULL.charCodeAt(0)}));`;
}

/** A batch is one call. Rows are locked in order of name, which keeps two batches from deadlocking. */
export function appendFunction(s: string): string {
  // ON CONFLICT costs each row another lookup and log record. A name is seldom taken, so that waits for a second try.
  const create = `
    INSERT INTO ${s}.streams
      (n, name, tip, epoch, flow, version, tenant, principal, parent, status, owner, wake_at, started_at, updated_at)
    SELECT ns[i], names[i], tips[i], epochs[i], flows[i], versions[i], tenants[i], principals[i], parents[i],
      statuses[i], owners[i], wakes[i], moment, moment
    FROM unnest(array_positions(expected, 0)) i ORDER BY names[i] COLLATE "C"`;
  return `
    CREATE FUNCTION ${s}.append(packed text, batch bigint, wake boolean) RETURNS text ${KEPT_PLANS} AS $$
    DECLARE
      parts text[] := string_to_array(packed, chr(${COLUMN_END.charCodeAt(0)}));
      ${APPEND_COLUMNS.map(unpack).join("\n")}
      ns bigint[] := array_fill(0, ARRAY[cardinality(names)]);
      moment bigint := ${NOW};
      place int;
      hit record;
    BEGIN
      IF 0 = ANY(expected) THEN
        FOREACH place IN ARRAY array_positions(expected, 0) LOOP ns[place] := nextval('${s}.stream_numbers'); END LOOP;
        BEGIN
          ${create};
        EXCEPTION WHEN unique_violation THEN
          WITH made AS (${create} ON CONFLICT (name) DO NOTHING RETURNING n)
          SELECT array_agg(coalesce(n, 0) ORDER BY i) INTO ns FROM generate_subscripts(ns, 1) i LEFT JOIN made ON n = ns[i];
        END;
      END IF;
      IF 0 < ANY(expected) THEN
        FOR hit IN
          UPDATE ${s}.streams s SET tip = tips[i], updated_at = moment, crashes = 0, status = coalesce(statuses[i], status),
            owner = CASE WHEN statuses[i] IS NULL THEN owner ELSE owners[i] END,
            wake_at = CASE WHEN statuses[i] IS NULL THEN wake_at ELSE wakes[i] END
          FROM (SELECT i FROM generate_subscripts(names, 1) i WHERE expected[i] > 0 ORDER BY names[i] COLLATE "C") sorted,
            LATERAL (SELECT ctid AS address FROM ${s}.streams WHERE name = names[i] OFFSET 0) found
          WHERE s.ctid = address AND tip = expected[i] AND epoch = epochs[i] RETURNING n, i
        LOOP ns[hit.i] := hit.n; END LOOP;
      END IF;
      INSERT INTO ${s}.events (n, seq, type, at, data, token)
      SELECT ns[places[i]], seqs[i], types[i], ats[i], datas[i], batch FROM generate_subscripts(places, 1) i
      WHERE ns[places[i]] > 0;
      PERFORM ${COMMIT_DURABLY};
      IF wake THEN NOTIFY ${s}; END IF;
      RETURN array_to_string(ns, ',');
    END $$`;
}
