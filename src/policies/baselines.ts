import { InvalidInputError, type Json } from "../learning/index.ts";
import { actionKey, placeOf } from "./actions.ts";
import { certain, contextFree } from "./distribution.ts";
import { type Identity, identityOf } from "./options.ts";
import { type PortablePolicy, portable } from "./policy-file.ts";

/** Every action alike: the policy to start with, since its log can speak for any other. */
export function uniform<A = string>(identity?: Partial<Identity>): PortablePolicy<A> {
  return portable(
    { ...identityOf("uniform", identity, "uniform"), model: { kind: "uniform" } },
    { select: contextFree((actions) => actions.map(() => 1 / actions.length)) },
  );
}

/** Always `action`. It is an error to offer it a set without that action. */
export function fixed(action: string, identity?: Partial<Identity>): PortablePolicy<string>;
export function fixed<A extends Json>(action: A, identity?: Partial<Identity>): PortablePolicy<A>;
export function fixed<A extends Json>(action: A, identity?: Partial<Identity>): PortablePolicy<A> {
  if (action === undefined) throw new InvalidInputError("fixed() needs the action to take.");
  const named = identityOf("fixed", identity, `always:${actionKey(action)}`);
  return portable(
    { ...named, model: { kind: "fixed", action: structuredClone(action) } },
    { select: contextFree((actions) => certain(placeOf(named.id, action, actions), actions.length)) },
  );
}
