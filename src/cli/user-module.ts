import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { InvalidInputError } from "../learning/index.ts";

/** Runs the module at a path that the user named, relative to the working directory, and gives its exports. */
export async function loadUserModule(path: string): Promise<Record<string, unknown>> {
  if (!existsSync(path)) throw new InvalidInputError(`There is no module at ${path}. Check the path.`);
  try {
    return await import(pathToFileURL(path).href);
  } catch (cause) {
    const remedy = /\.[cm]?ts$/.test(path) ? ' For TypeScript, set NODE_OPTIONS="--import tsx".' : "";
    throw new InvalidInputError(`The module ${path} did not load: ${String(cause)}${remedy}`, { cause });
  }
}
