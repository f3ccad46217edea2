import { spawnSync } from "node:child_process";

/** Installs a Debian package that the tests need and returns what `find` then finds, or says how to get it. */
export function installPackage(name: string, find: () => string | undefined): string {
  // An update fails if any one source does, and a machine that has just booted may still hold the lock.
  const install = `apt-get -o DPkg::Lock::Timeout=120 install -y --no-install-recommends ${name}`;
  const script = `apt-get update; DEBIAN_FRONTEND=noninteractive ${install}`;
  if (process.getuid?.() === 0) spawnSync("sh", ["-c", script], { stdio: "inherit" });
  else spawnSync("sudo", ["--non-interactive", "sh", "-c", script], { stdio: "inherit" });
  const found = find();
  if (found) return found;
  throw new Error(
    `The tests need ${name}, and could not install it. Run "sudo apt-get install ${name}" or "brew install ${name}", and put its programs on PATH.`,
  );
}
