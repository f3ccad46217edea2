import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PREFIX = fileURLToPath(new URL("../../.loom/python", import.meta.url));

// Vowpal Wabbit imports pkg_resources, which later releases of setuptools leave out.
const PACKAGES = ["pandas", "numpy", "pyarrow", "vowpalwabbit", "setuptools<81"];

/** The path of a Python that has the benchmarks' peers. The first call installs it from conda-forge. */
export function python(): string {
  const finished = join(PREFIX, "installed");
  if (!existsSync(finished) || readFileSync(finished, "utf8") !== PACKAGES.join("\n")) {
    const create = ["create", "--yes", "--quiet", "--prefix", PREFIX, "--override-channels", "-c", "conda-forge"];
    try {
      execFileSync("micromamba", [...create, ...PACKAGES], { stdio: ["ignore", "ignore", "inherit"] });
    } catch (cause) {
      throw new Error("The Python peers could not be installed. They need micromamba on the PATH.", { cause });
    }
    writeFileSync(finished, PACKAGES.join("\n"));
  }
  return join(PREFIX, "bin", "python");
}
