import { actionAsJson } from "../logs/cells.ts";
import { printJson } from "../output.ts";

/** `printJson` for a result that holds logged actions, which need not be JSON. */
export function printJsonWithActions(result: unknown): void {
  const replacer = (key: string, field: unknown): unknown => (key === "action" ? actionAsJson(field) : field);
  printJson(result, replacer);
}
