import { hash } from "node:crypto";
import { InvalidInputError } from "../../runtime/errors.ts";
import type { Experience, ExperienceNode } from "../../signals/experience.ts";
import type { View } from "../../signals/signal.ts";
import { checkToken } from "../checks.ts";
import type { NodeCatalogue } from "./catalogue.ts";
import { validateTree } from "./validate-tree.ts";

/** 128 bits of the SHA-256 of a value's JSON. Changing this would give every stored experience a new version. */
export function contentHash(value: unknown): string {
  return hash("sha256", JSON.stringify(value)).slice(0, 32);
}

/** Makes an experience of a tree that no model wrote, such as a fallback. It is checked as a model's is. */
export function createExperience(id: string, tree: ExperienceNode, catalogue: NodeCatalogue): Experience {
  checkToken("An experience's id", id);
  const checked = validateTree(tree, catalogue);
  if (!checked.ok) throw new InvalidInputError(`Experience "${id}" is not valid: ${checked.problems.join("; ")}.`);
  return { id, versionHash: contentHash(checked.root), root: checked.root };
}

export function viewOf({ id, versionHash }: Experience): View {
  return { experienceId: id, versionHash };
}

/** Every node in reading order, each with the containers above it. */
export function* walk(
  node: ExperienceNode,
  ancestors: readonly ExperienceNode[] = [],
): Generator<[node: ExperienceNode, ancestors: readonly ExperienceNode[]]> {
  yield [node, ancestors];
  if ("children" in node) for (const child of node.children) yield* walk(child, [...ancestors, node]);
}
