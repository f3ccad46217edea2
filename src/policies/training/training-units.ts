/**
 * Where a unit keeps its action, its later rows repeat the draw that a policy was trained on, and a policy that has
 * learned which units pay looks better on them than it is. Such a log is split by unit, and not by time.
 */

import { bucketOf } from "../stable-bucket.ts";

/** The same for every policy, so that a candidate and the pin that it must beat leave out the same units. */
const SALT = "training units";

/** Whether `unit` is among the `share` of all units that training takes. */
export function isTrainingUnit(unit: string, share: number): boolean {
  return bucketOf(SALT, unit) < share;
}
