/**
 * Runs the benchmarks in this folder one after another, each in its own process and with its defaults.
 *
 *   npm run bench [NAME…]
 */

import { execSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { availableParallelism, cpus, machine, release, totalmem, type } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const FOLDER = fileURLToPath(new URL(".", import.meta.url));

/** These read data that the repository does not hold, so they are run by hand. */
const NEEDS_DATA: Record<string, string> = { "open-bandit": "npx tsx bench/open-bandit.ts FOLDER" };

/** A file that another imports is a part of that benchmark. */
function benchmarks(): string[] {
  const files = readdirSync(FOLDER).filter((file) => file.endsWith(".ts") && file !== "main.ts");
  const sources = files.map((file) => readFileSync(join(FOLDER, file), "utf8")).join("\n");
  return files.filter((file) => !sources.includes(`from "./${file}"`)).map((file) => file.slice(0, -".ts".length));
}

function installPeers(): void {
  const cwd = join(FOLDER, "peers");
  // npm writes this file last, so an install that was cut short is done again.
  if (!existsSync(join(cwd, "node_modules/.package-lock.json"))) execSync("npm ci", { cwd, stdio: ["ignore", 2, 2] });
}

function passes(name: string): boolean {
  console.log(`\n## ${name}\n`);
  if (name in NEEDS_DATA) {
    console.log(`Not run, because it needs outside data: ${NEEDS_DATA[name]}`);
    return true;
  }
  const args = [...process.execArgv, join(FOLDER, `${name}.ts`)];
  return spawnSync(process.execPath, args, { stdio: "inherit" }).status === 0;
}

const all = benchmarks();
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = names.find((name) => !all.includes(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". Give any of ${all.join(", ")}.`);
  console.error("To give one its flags, run it alone: npx tsx bench/NAME.ts FLAGS");
  process.exit(2);
}

installPeers();
console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB`);
console.log(`${type()} ${release()} ${machine()}, Node ${process.versions.node}`);
const failed = names.filter((name) => !passes(name));
if (failed.length > 0) {
  console.error(`\nFailed: ${failed.join(", ")}`);
  process.exitCode = 1;
}
