/** Checks what a source loaded, and copies the fields that are drawn, so that no other reaches a browser. */

import { InvalidInputError, LimitExceededError } from "../../runtime/errors.ts";
import type { DataByRole, DataRole, MetricData, TableData, TrendData } from "../../signals/experience.ts";
import { EXPERIENCE_LIMITS } from "./catalogue.ts";

/** The value is not quoted, because it is someone's data and errors go to logs. */
function refusal(path: string, expected: string): InvalidInputError {
  return new InvalidInputError(`${path} must be ${expected}. Correct what that source's load() returns.`);
}

function number(value: unknown, path: string): number {
  if (Number.isFinite(value)) return value as number;
  throw refusal(path, "a finite number");
}

function text(value: unknown, path: string): string {
  if (typeof value === "string") return value;
  throw refusal(path, "a string");
}

function optionalText(value: unknown, path: string): string | undefined {
  return value === undefined ? undefined : text(value, path);
}

function list<Item>(value: readonly Item[] | undefined, path: string, most: number): Item[] {
  if (!Array.isArray(value)) throw refusal(path, "a list");
  if (value.length <= most) return Array.from(value);
  throw new LimitExceededError(`${path} has ${value.length} entries. Load at most ${most}.`);
}

function metric({ value, unit, note }: Partial<MetricData>, at: string): MetricData {
  return {
    value: number(value, `${at}value`),
    unit: optionalText(unit, `${at}unit`),
    note: optionalText(note, `${at}note`),
  };
}

function trend({ points, unit }: Partial<TrendData>, at: string): TrendData {
  return {
    points: list(points, `${at}points`, EXPERIENCE_LIMITS.rows).map((point, i) => ({
      label: text(point?.label, `${at}points[${i}].label`),
      value: number(point.value, `${at}points[${i}].value`),
    })),
    unit: optionalText(unit, `${at}unit`),
  };
}

function table(data: Partial<TableData>, at: string): TableData {
  const columns = list(data.columns, `${at}columns`, EXPERIENCE_LIMITS.columns).map((column, i) =>
    text(column, `${at}columns[${i}]`),
  );
  const rows = list(data.rows, `${at}rows`, EXPERIENCE_LIMITS.rows).map((row, i) => {
    if (!Array.isArray(row) || row.length !== columns.length) {
      throw refusal(`${at}rows[${i}]`, `a list of ${columns.length} cells, one for each column`);
    }
    return Array.from(row, (cell, j) => {
      if (cell === null || typeof cell === "string" || Number.isFinite(cell)) return cell;
      throw refusal(`${at}rows[${i}][${j}]`, "a string, a finite number or null");
    });
  });
  return { columns, rows };
}

export function readSourceData(source: string, role: DataRole, loaded: unknown): DataByRole[DataRole] {
  return { metric, trend, table }[role](loaded ?? {}, `In the data of "${source}", `);
}
