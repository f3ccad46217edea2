import { createLoom, executionAccessPolicy, type Loom, openStore } from "../index.ts";
import type { StoreOptions } from "./store-options.ts";

/** Whoever can open the store is its host, so a principal given with `--as` is for a governor to judge and no rule here does. */
const access = executionAccessPolicy({ rules: { read: (): boolean => true, signal: (): boolean => true } });

/** Lends `use` a Loom that runs no flows, on a store that must already exist, and closes both after. */
export async function withLoom<Result>(
  options: StoreOptions,
  mode: "read" | "write",
  use: (loom: Loom) => Promise<Result>,
): Promise<Result> {
  const store = await openStore(options.store, { mode, schema: options.schema });
  try {
    const loom = await createLoom({ store, worker: false, access });
    try {
      return await use(loom);
    } finally {
      await loom.close();
    }
  } finally {
    await store.close();
  }
}
