// `npm start` runs the first example, and `npm start -- ARGS` runs the `loom` command.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "./setup.mjs";

const load = (path) => import(pathToFileURL(join(root, path)).href);

// npm moves to the package's folder, but the user's paths are relative to where they typed the command.
process.chdir(process.env.INIT_CWD ?? root);
if (process.argv.length > 2) await load("dist/cli/main.js");
else {
  (await import("tsx/esm/api")).register();
  await load("examples/model-routing/main.ts");
}
