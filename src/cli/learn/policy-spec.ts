/** What `--policy` and `--baseline` name. */

import { checkPolicy, InvalidInputError, type Policy, show } from "../../learning/index.ts";
import { fixed, readPolicyFile, uniform } from "../../policies/index.ts";
import { loadUserModule } from "../user-module.ts";
import type { SourceFlags } from "./flags.ts";
import { moduleOnFile } from "./module-on-file.ts";

const ALWAYS = "always:";

export function ignoresContext(spec: string): boolean {
  return spec === "uniform" || spec.startsWith(ALWAYS);
}

/** The policy, fitted to the log that it will be asked about. Those made of data know an action by its text already. */
export async function policyFor({ log }: SourceFlags, spec: string): Promise<Policy<unknown>> {
  const policy = await policyOf(spec);
  return log === undefined || "toJSON" in policy ? policy : moduleOnFile(policy);
}

export async function policyOf(spec: string): Promise<Policy<unknown>> {
  if (spec === "uniform") return uniform();
  if (spec.startsWith(ALWAYS)) return fixed(spec.slice(ALWAYS.length).normalize());
  if (/\.json$/i.test(spec)) return readPolicyFile(spec);
  if (!/[./\\]/.test(spec)) {
    throw new InvalidInputError(
      `${show(spec)} is no policy. Give uniform, always:ACTION, a policy.json or a ./module.mjs.`,
    );
  }
  const { default: policy } = await loadUserModule(spec);
  checkPolicy(`The default export of ${spec}`, policy);
  return policy as Policy<unknown>;
}
