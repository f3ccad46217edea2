import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, test } from "vitest";

/** What a user's bundler makes of these imports. */
async function bundle(names: string) {
  const { outputFiles, metafile } = await build({
    stdin: { contents: `export ${names} from "loom-runtime/browser";`, resolveDir: process.cwd() },
    conditions: ["loom-source"],
    platform: "browser",
    format: "esm",
    bundle: true,
    minify: true,
    metafile: true,
    write: false,
  });
  const files = Object.keys(metafile.inputs).filter((file) => file !== "<stdin>");
  return { files, gzipped: gzipSync(outputFiles[0].contents).length };
}

test("the collector and observe come to under 4 KB gzipped", async () => {
  expect((await bundle("{ SignalCollector, observe }")).gzipped).toBeLessThan(4_000);
});

test("the whole entry point reaches no server code and no package", async () => {
  const { files } = await bundle("*");
  expect(files).toContain("src/browser/render.ts");
  expect(files.filter((file) => !file.startsWith("src/browser/"))).toEqual(["src/signals/signal.ts"]);
});
