import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import type { PinRow } from "../../protocol.ts";
import { call, refresh } from "../client.ts";
import { counted, percent, range, signed } from "../format.ts";
import { LaunchContext, READ_ONLY } from "../launch.ts";
import { Badge } from "../parts/badge.tsx";
import { Card } from "../parts/card.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Time } from "../parts/marks.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { announce } from "../parts/toast.tsx";

function served({ serving, policy }: PinRow): string {
  return policy?.id ?? (serving ? "a manifest that names no policy" : "the flow's fallback");
}

function evidenceOf({ action, evidence }: PinRow): string {
  if (action === "rollback") return "Rolled back";
  if (!evidence) return "Pinned with no evaluation";
  const { lift, liftInterval, evaluated = 0, baseline } = evidence;
  return `${signed(lift)} (${range(liftInterval)}) over ${baseline?.id ?? "the log"}, on ${counted(evaluated, "step")}`;
}

const COLUMNS: Column<PinRow>[] = [
  {
    title: "Revision",
    cell: (row, i) => (
      <span class="row">
        {row.revision} {i === 0 && <Badge tone="info">now</Badge>}
      </span>
    ),
  },
  { title: "Serves", cell: (row) => <span title={row.policy?.version}>{served(row)}</span> },
  { title: "Explores", kind: "number", cell: (row) => percent(row.floor) },
  { title: "Evidence", kind: "prose", cell: evidenceOf },
  { title: "By", cell: (row) => row.by ?? "–" },
  { title: "When", cell: (row) => <Time at={row.at} /> },
];

/** Every name's history, newest entry first, beginning with the name `first`. */
export function PinHistory({ pins, first }: { pins: readonly PinRow[]; first?: string }): VNode {
  const names = new Set([...(first === undefined ? [] : [first]), ...pins.map(({ name }) => name)]);
  return (
    <>
      {[...names].map((name) => {
        const rows = pins.filter((row) => row.name === name).reverse();
        return (
          <Card key={name} title={`Pin history of ${name}`} aside={rows[0]?.serving && <RollBack current={rows[0]} />}>
            {rows.length > 0 ? (
              <Table columns={COLUMNS} rows={rows} />
            ) : (
              <p class="blank">
                Nothing has been pinned, so flows serve their fallback. Promote a candidate to change that.
              </p>
            )}
          </Card>
        );
      })}
    </>
  );
}

function RollBack({ current }: { current: PinRow }): VNode {
  const { readOnly } = useContext(LaunchContext);
  // The entry that the user saw is kept, so that a newer pin is never the one undone.
  const [seen, setSeen] = useState<PinRow>();
  const rollBack = async ({ name, revision }: PinRow): Promise<void> => {
    announce(`Rolled back. ${name} now serves ${served(await call<PinRow>("/rollback", { name, revision }))}.`);
    refresh();
  };
  return (
    <>
      <button
        type="button"
        disabled={readOnly}
        title={readOnly ? READ_ONLY : undefined}
        onClick={() => setSeen(current)}
      >
        Roll back
      </button>
      {seen && (
        <Dialog
          title={`Roll back ${seen.name}?`}
          confirm={{ label: "Roll back", danger: true, act: () => rollBack(seen) }}
          onClose={() => setSeen(undefined)}
        >
          <p>
            Within a second, flows stop serving <strong>{served(seen)}</strong> and return to what they served before it
            was pinned.
          </p>
        </Dialog>
      )}
    </>
  );
}
