/** What `--policy` and `--baseline` name. */

import { checkPolicy, InvalidInputError, type Policy, show } from "../../learning/index.ts";
import { fixed, readPolicyFile, uniform } from "../../policies/index.ts";
import { loadUserModule } from "../user-module.ts";

const ALWAYS = "always:";

export function ignoresContext(spec: string): boolean {
  return spec === "uniform" || spec.startsWith(ALWAYS);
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
