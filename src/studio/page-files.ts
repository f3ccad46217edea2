import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import { LoomError } from "../index.ts";

const PATHS: Record<string, readonly string[]> = {
  "index.html": ["/", "/decisions", "/evaluate", "/experiments", "/executions"],
  "main.js": ["/main.js"],
  "main.css": ["/main.css"],
  "icon.svg": ["/icon.svg"],
};

function packagedFolder(): string {
  return join(createRequire(import.meta.url).resolve("loom-runtime/package.json"), "../dist/studio");
}

/** The files are read once, here, so no request ever names a path on disk. They hold nothing of the store's. */
export async function pageFiles(folder: string = packagedFolder()): Promise<Hono> {
  const app = new Hono();
  for (const [file, paths] of Object.entries(PATHS)) {
    const text = await readFile(join(folder, file), "utf8").catch((cause: unknown) => {
      throw new LoomError("STUDIO_NOT_BUILT", `The studio's ${file} is missing. Run npm run build.`, { cause });
    });
    app.on("GET", [...paths], (c) => c.body(text, 200, { "Content-Type": getMimeType(file) as string }));
  }
  return app;
}
