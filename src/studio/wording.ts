/** What the server and the page must agree on. */

import type { Algorithm } from "../policies/index.ts";

export const ALGORITHM_NAMES: Record<Algorithm, string> = { linucb: "LinUCB", thompson: "Thompson sampling" };

/** The rows of a table of actions or policies. */
export const MAX_ROWS = 100;

/** For an action that is plain JSON. */
export function actionText(action: unknown): string {
  return typeof action === "string" && action !== "" ? action : (JSON.stringify(action) ?? "nothing");
}
