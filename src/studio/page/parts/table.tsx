import type { ComponentChildren, VNode } from "preact";

export interface Column<Row> {
  readonly title: string;
  /** "number" aligns right, and "extra" is dropped where room is short. */
  readonly kind?: "number" | "extra" | "wide" | "prose" | "axis";
  cell(row: Row, index: number): ComponentChildren;
}

interface TableProps<Row> {
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  /** Keeps focus on a row while others arrive above it. Default: its place. */
  readonly keyOf?: (row: Row) => string;
}

export function Table<Row>({ columns, rows, keyOf }: TableProps<Row>): VNode {
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th key={title} class={kind} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf?.(row) ?? index}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} class={kind}>
                  {cell(row, index)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
