import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { SURFACE_CSS } from "loom-runtime/browser";

export async function clientScript(): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL("client.ts", import.meta.url))],
    // The page gets the same copy of Loom as this process.
    alias: { "loom-runtime/browser": fileURLToPath(import.meta.resolve("loom-runtime/browser")) },
    format: "esm",
    bundle: true,
    write: false,
  });
  return outputFiles.map(({ text }) => text).join("");
}

export async function stylesheet(): Promise<string> {
  return SURFACE_CSS + (await readFile(new URL("style.css", import.meta.url), "utf8"));
}
