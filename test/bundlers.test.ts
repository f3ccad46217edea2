/** An app's bundler renames what it likes, and may load Loom several times in one process. */

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import * as root from "../src/index.ts";
import * as policies from "../src/policies/index.ts";
import * as run from "../src/run/index.ts";
import * as ui from "../src/ui/index.ts";
import { ROOT } from "./support/installed.ts";

const original = { ...root, ...ui, ...run, ...policies };

async function minifiedCopy(): Promise<typeof original> {
  const outfile = join(ROOT, "node_modules/.cache/loom/minified.mjs");
  const contents = [".", "./ui", "./run", "./policies"].map((entry) => `export * from "${entry}/index.ts";`).join("\n");
  await build({
    stdin: { contents, resolveDir: join(ROOT, "src") },
    outfile,
    bundle: true,
    minify: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  return import(pathToFileURL(outfile).href);
}

const copy = await minifiedCopy();

describe("the errors of a minified copy", () => {
  const names = Object.keys(original).filter((name) => /^[A-Z]\w*Error$/.test(name));

  test("keep their names", () => {
    expect(names.length).toBeGreaterThan(20);
    expect(names.map((name) => copy[name].name)).toEqual(names);
    expect(new copy.StepTimeoutError("s", 1).name).toBe("StepTimeoutError");
  });

  test("are instances of the same class of another copy, of LoomError, and of no other", () => {
    for (const name of names) {
      const error = Object.create(copy[name].prototype);
      expect(new Set(names.filter((other) => error instanceof original[other]))).toEqual(new Set([name, "LoomError"]));
    }
    for (const other of [undefined, null, "text", new Error("plain")])
      expect(other instanceof copy.LoomError).toBe(false);
  });

  test("can be extended by an app", () => {
    class OwnError extends copy.InvalidInputError {}
    expect(new OwnError("no")).toMatchObject({ name: "OwnError", code: "INVALID_INPUT" });
    expect(new OwnError("no")).toBeInstanceOf(OwnError);
    expect(new OwnError("no")).toBeInstanceOf(root.InvalidInputError);
    expect(new copy.InvalidInputError("no")).not.toBeInstanceOf(OwnError);
  });
});
