// Bundles each entry point, because loading a few files starts much faster than loading a hundred.
import { execSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { buildStudio } from "./build-studio.mjs";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const sources = Object.values(manifest.exports).flatMap((entry) => entry["loom-source"] ?? []);
const browser = manifest.exports["./browser"]["loom-source"];
const common = { bundle: true, format: "esm", target: "es2023", outbase: "src", outdir: "dist", logLevel: "warning" };

rmSync("dist", { recursive: true, force: true });
await build({
  ...common,
  entryPoints: [...sources.filter((source) => source !== browser), "./src/cli/main.ts"],
  platform: "node",
  packages: "external",
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
});
await build({ ...common, entryPoints: [browser], platform: "browser" });
await buildStudio("dist/studio");
execSync("npx tsc -p tsconfig.build.json", { stdio: "inherit" });
