import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const ROOT: string = join(import.meta.dirname, "../..");

/** Unpacks the package's tarball into a project in `folder`, beside its declared dependencies and `extra` ones only. */
export function installPacked(folder: string, extra: readonly string[]): void {
  const home = join(folder, "node_modules/loom-runtime");
  mkdirSync(home, { recursive: true });
  const [{ filename }] = JSON.parse(
    execFileSync("npm", ["pack", "--json", "--ignore-scripts", "--pack-destination", folder], {
      cwd: ROOT,
      encoding: "utf8",
    }),
  );
  execFileSync("tar", ["-xzf", join(folder, filename), "-C", home, "--strip-components=1"]);
  const { dependencies } = JSON.parse(readFileSync(join(home, "package.json"), "utf8"));
  for (const name of new Set([...Object.keys(dependencies), ...extra])) {
    mkdirSync(dirname(join(folder, "node_modules", name)), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name));
  }
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
}

/** A page's `ts` blocks as one module, without those marked `no-run`. */
export function samplesOf(page: string): string {
  const blocks = readFileSync(join(ROOT, page), "utf8").matchAll(/^```ts\n(.*?)^```/gms);
  return [...blocks].map(([, code]) => code).join("\n");
}

/** The type checker's complaints about `files`, as a strict project of a user's would hear them. */
export function typeErrors(folder: string, files: readonly string[], skipLibCheck: boolean): string {
  const compilerOptions = {
    strict: true,
    module: "nodenext",
    target: "es2023",
    types: ["node"],
    noEmit: true,
    skipLibCheck,
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, files }));
  try {
    return execFileSync(join(ROOT, "node_modules/.bin/tsc"), { cwd: folder, encoding: "utf8" });
  } catch (error) {
    return String((error as { stdout?: string }).stdout || error);
  }
}
