import { createLoom, type Loom, openStore } from "../index.ts";
import type { StoreOptions } from "./store-options.ts";

/** Lends `use` a Loom that runs no flows, on a store that must already exist, and closes both after. */
export async function withLoom<Result>(
  options: StoreOptions,
  mode: "read" | "write",
  use: (loom: Loom) => Promise<Result>,
): Promise<Result> {
  const store = await openStore(options.store, { mode, schema: options.schema });
  try {
    const loom = await createLoom({ store, worker: false });
    try {
      return await use(loom);
    } finally {
      await loom.close();
    }
  } finally {
    await store.close();
  }
}
