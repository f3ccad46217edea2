import { type Command, Option } from "commander";

export interface StoreOptions {
  readonly store: string;
  readonly schema?: string;
}

/** Adds `--store` and `--schema`. `LOOM_STORE` keeps a URL's password out of the shell's history. */
export function addStoreOptions(command: Command, { required = true }: { required?: boolean } = {}): Command {
  const store = new Option("--store <file|url>", "a SQLite file or a postgres:// URL");
  return command
    .addOption(store.env("LOOM_STORE").makeOptionMandatory(required))
    .option("--schema <name>", 'the Postgres schema that holds the store (default: "loom")');
}
