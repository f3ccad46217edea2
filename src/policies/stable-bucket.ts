import { hash } from "node:crypto";
import { checkNumber, type Draw, InvalidInputError, type Policy, show } from "../learning/index.ts";
import { actionKey, actionTable, type ByAction, entriesFor, perActionSet } from "./actions.ts";
import { choiceAt, normalized } from "./distribution.ts";
import { type Identity, identityOf } from "./options.ts";

export interface StableBucketOptions extends Identity {
  /** Each action's share, in any units. Default: equal shares. */
  readonly weights?: ByAction<number>;
}

/**
 * A unit's place in [0, 1): the first 48 bits of the SHA-256 of `JSON.stringify([salt, unit])`.
 * Changing this would move every user of every running experiment.
 */
export function bucketOf(salt: string, unit: string): number {
  return Number.parseInt(hash("sha256", JSON.stringify([salt, unit])).slice(0, 12), 16) / 2 ** 48;
}

/**
 * Gives each unit the same action every time, in whatever order the actions come. The id salts the
 * hash, so two experiments split their units independently, and a new version moves no one.
 *
 * @example
 * await decideWithPolicy(ctx, "layout", stableBucketPolicy({ id: "home" }), {}, ["flat", "tabs"], { unit: userId });
 */
export function stableBucketPolicy<A = string>(options: StableBucketOptions): Policy<A> {
  const { weights: given, ...rest } = options ?? {};
  const identity = identityOf("stableBucketPolicy", rest);
  const weights =
    given &&
    actionTable("weights", given, (what, weight) => {
      checkNumber(what, weight);
      return weight;
    });

  const buckets = perActionSet((actions: readonly A[]) => {
    const shares = weights ? entriesFor(`The weights of "${identity.id}"`, weights, actions) : actions.map(() => 1);
    if (!shares.some((share) => share > 0)) {
      throw new InvalidInputError(`Policy "${identity.id}" gives all of ${show(actions)} a weight of 0. Raise one.`);
    }
    const probabilities = Object.freeze(normalized(shares));
    const keys = actions.map(actionKey);
    const order = [...keys.keys()].sort((a, b) => ((keys[a] as string) < (keys[b] as string) ? -1 : 1));
    return { probabilities, order, ordered: order.map((index) => probabilities[index] as number) };
  });

  const unitOf = (draw: Draw | undefined): string => {
    if (typeof draw?.unit === "string" && draw.unit !== "") return draw.unit;
    throw new InvalidInputError(
      `Policy "${identity.id}" keeps each unit on one action, but its unit is ${show(draw?.unit)}. Pass { unit } as a string.`,
    );
  };

  const select: Policy<A>["select"] = (_context, actions, draw) => {
    const { probabilities, order, ordered } = buckets(actions);
    const { action: index, propensity } = choiceAt(bucketOf(identity.id, unitOf(draw)), order, ordered);
    return { action: actions[index] as A, propensity, probabilities };
  };
  return Object.freeze({ ...identity, select });
}
