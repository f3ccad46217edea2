import { randomUUID } from "node:crypto";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf, type Policy } from "../learning/index.ts";
import { loadPolicy } from "./load.ts";
import { fileOf, PolicyFileError, type PortablePolicy } from "./policy-file.ts";

export async function readPolicyFile<A = string>(path: string): Promise<PortablePolicy<A>> {
  let content: unknown;
  try {
    content = JSON.parse(new TextDecoder().decode(await readFile(path)));
  } catch (cause) {
    const remedy = cause instanceof SyntaxError ? "Restore it, or train again" : "Check the path";
    throw new PolicyFileError(`Cannot read the policy file ${path}: ${messageOf(cause)}. ${remedy}.`, { cause });
  }
  return loadPolicy(content, path);
}

/** The file appears whole or not at all. One that is already there is never replaced; writing the same again is no error. */
export async function writePolicyFile<A>(path: string, policy: Policy<A>): Promise<void> {
  const text = `${JSON.stringify(fileOf(policy))}\n`;
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(draft, text, { flush: true });
    // Unlike a rename, a link fails when its name is taken.
    await link(draft, path);
  } catch (cause) {
    const present = await readFile(path, "utf8").catch(() => undefined);
    if (present === text) return;
    const problem =
      present === undefined
        ? `Cannot write the policy file ${path}: ${messageOf(cause)}. Check the path.`
        : `${path} already exists, and a policy file is never replaced. Choose a new name, or delete it first.`;
    throw new PolicyFileError(problem, { cause });
  } finally {
    await rm(draft, { force: true }).catch(() => {});
  }
}
