import { onTestFinished } from "vitest";
import { scratchFolder } from "../support/stores.ts";
import { Fleet } from "./fleet.ts";

/** A fleet whose processes are killed when the test ends. */
export function fleetOn(store: string): Fleet {
  const fleet = new Fleet(store, scratchFolder());
  onTestFinished(() => fleet.close());
  return fleet;
}
