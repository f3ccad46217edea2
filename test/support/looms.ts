import { createLoom, type Loom, type LoomOptions } from "loom-runtime";
import { expect, onTestFinished } from "vitest";
import { freshStore, type StoreKind } from "./stores.ts";

type Options = Omit<LoomOptions, "store" | "flows">;

/** A new store, and a way to open any number of Looms on it. They close when the test ends. */
export async function looms(
  kind: StoreKind,
): Promise<(flows?: LoomOptions["flows"], options?: Options) => Promise<Loom>> {
  const store = await freshStore(kind);
  return async (flows, options) => {
    const loom = await createLoom({ store, flows, ...options });
    onTestFinished(() => loom.close({ graceMs: 0 }));
    return loom;
  };
}

export async function openLoom(kind: StoreKind, flows?: LoomOptions["flows"], options?: Options): Promise<Loom> {
  return (await looms(kind))(flows, options);
}

export async function eventsOf(loom: Loom, executionId: string, ...types: string[]) {
  const events = [];
  for await (const event of loom.events({ executionId, types: types.length > 0 ? types : undefined, system: true }))
    events.push(event);
  return events;
}

export function reaches(loom: Loom, id: string, status: string): Promise<void> {
  return expect.poll(async () => (await loom.status(id, { system: true })).status).toBe(status);
}

/** A promise that the test settles. */
export function gate<Value = void>(): { opened: Promise<Value>; open(value: Value): void } {
  let open: (value: Value) => void;
  const opened = new Promise<Value>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

export const never = (): Promise<never> => new Promise(() => {});
