import {
  checkPolicy,
  messageOf,
  type Policy,
  type PolicyManifest,
  readManifest,
  refuseUnknownOptions,
} from "../learning/index.ts";
import { loadPolicy } from "./load.ts";
import { type ExactSelect, exactSelect, withCanary, withFloor } from "./mixture.ts";
import { checkShare } from "./options.ts";
import type { PolicyFile } from "./policy-file.ts";

export const DEFAULT_FLOOR = 0.05;

/** What `promotePolicy` pins. */
export interface PinnedManifest extends PolicyManifest<PolicyFile> {
  /** The exploration floor that the evidence was gathered with. */
  readonly floor: number;
}

export interface PinnedPolicyOptions<A> {
  /** Serves while nothing is pinned, and whenever the pin cannot. */
  readonly fallback: Policy<A>;
  /**
   * The share of choices spread over all actions, so that the next log can be evaluated too.
   * Default: the floor that the pin was promoted with, or 0.05.
   */
  readonly floor?: number;
  /** The share of units that the pin serves. The fallback serves the rest. Default 1. */
  readonly canary?: number;
}

export interface Pin<A> {
  readonly policy: Policy<A>;
  readonly floor: number;
}

/** One pin is always the same object, so each is loaded once. */
const loaded = new WeakMap<object, Pin<unknown> | undefined>();
const warnedOf = new WeakSet<object>();

/**
 * The policy that is pinned under `name` now, or on replay the one that was. Call it inside the flow.
 *
 * @example
 * const policy = await pinnedPolicy(ctx, "route", { fallback: uniform() });
 * const model = await decideWithPolicy(ctx, "route", policy, { topic }, ["small", "large"]);
 */
export async function pinnedPolicy<A = string>(
  ctx: { pinned(name: string): Promise<object | undefined> },
  name: string,
  options: PinnedPolicyOptions<A>,
): Promise<Policy<A>> {
  const { fallback, floor: givenFloor, canary = 1, ...unknown } = options ?? {};
  refuseUnknownOptions("pinnedPolicy", unknown);
  checkPolicy("pinnedPolicy's fallback", fallback);
  checkShare("floor", givenFloor ?? DEFAULT_FLOOR);
  checkShare("canary", canary);

  const manifest = await ctx.pinned(name);
  const pin = manifest && canary > 0 ? cachedPin<A>(name, manifest) : undefined;
  const floor = givenFloor ?? pin?.floor ?? DEFAULT_FLOOR;
  const rest = exactSelect(fallback);
  if (!manifest || !pin) {
    const select = floor === 0 ? fallback.select.bind(fallback) : withFloor(rest, floor);
    return { id: fallback.id, version: fallback.version, select };
  }

  const pinned = exactSelect(pin.policy);
  const orFallback: ExactSelect<A> = (context, actions, draw) => {
    try {
      return pinned(context, actions, draw);
    } catch (error) {
      warn(name, manifest, error);
      return rest(context, actions, draw);
    }
  };
  const { id, version } = pin.policy;
  const select = withFloor(withCanary(rest, orFallback, canary, `canary of ${name}`), floor);
  return { id, version: canary === 1 ? version : `${version}+canary.${canary}`, select };
}

export function readPin<A>(name: string, manifest: object): Pin<A> {
  const { policy, artifact, floor = DEFAULT_FLOOR } = readManifest(manifest) as PinnedManifest;
  checkShare(`The floor of the pin "${name}"`, floor);
  return { policy: { ...loadPolicy<A>(artifact, `The artifact of the pin "${name}"`), ...policy }, floor };
}

/** A pin that this release cannot read, as during an upgrade, must not fail live traffic or an old replay. */
function cachedPin<A>(name: string, manifest: object): Pin<A> | undefined {
  if (!loaded.has(manifest)) {
    loaded.set(manifest, undefined);
    try {
      loaded.set(manifest, readPin(name, manifest));
    } catch (error) {
      warn(name, manifest, error);
    }
  }
  return loaded.get(manifest) as Pin<A> | undefined;
}

function warn(name: string, manifest: object, error: unknown): void {
  if (warnedOf.has(manifest)) return;
  warnedOf.add(manifest);
  process.emitWarning(`The fallback is serving in place of the pin "${name}". ${messageOf(error)}`, {
    code: "LOOM_PIN_UNUSABLE",
  });
}
