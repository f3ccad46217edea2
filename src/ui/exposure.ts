import type { View } from "../signals/signal.ts";
import { isOutage } from "./records.ts";
import type { SeenLog } from "./seen-log.ts";
import type { Audience, Viewer } from "./viewer.ts";

export interface ExposureQuery {
  /** It carries the tenant. */
  readonly viewer: Viewer;
  readonly view: View;
  readonly audience?: Audience;
}

/** Which nodes of a view were served. A `Set` will do. */
export interface Exposed {
  has(node: string): boolean;
}

/** The host's word on what a viewer was served. Undefined means that they never got this view. */
export type ExposureCheck = (query: ExposureQuery) => Exposed | undefined | PromiseLike<Exposed | undefined>;

export interface SeenLogExposureOptions {
  /** Whether a recorded view vouches for all its nodes, as static ones need. Default true. */
  readonly versionIsEnough?: boolean;
}

export const EVERY_NODE: Exposed = { has: () => true };

export function seenLogExposure(
  seenLog: Pick<SeenLog, "seen">,
  { versionIsEnough = true }: SeenLogExposureOptions = {},
): ExposureCheck {
  return async ({ viewer, view, audience }: ExposureQuery): Promise<Exposed | undefined> => {
    try {
      const nodes = await seenLog.seen(viewer, view, audience);
      return nodes && versionIsEnough ? EVERY_NODE : nodes;
    } catch (error) {
      // Answering no during an outage would acknowledge an honest vote and drop it.
      if (isOutage(error)) throw error;
      return undefined;
    }
  };
}
