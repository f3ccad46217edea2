import { here } from "../route.ts";

/** This list, with that execution open beside it, or with none. */
export function opening(id: string | undefined): string {
  return here({ id, show: undefined, from: undefined });
}
