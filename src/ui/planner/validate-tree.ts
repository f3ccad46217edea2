import { show } from "../../runtime/limits.ts";
import type { ContainerRole, DataRole, ExperienceNode } from "../../signals/experience.ts";
import { isToken } from "../../signals/signal.ts";
import {
  checkCatalogue,
  DATA_ROLES,
  EXPERIENCE_LIMITS,
  entryOf,
  type NodeCatalogue,
  REFERENCE_CONTAINER_ROLES,
} from "./catalogue.ts";

/** Each problem names a path and a rule, in words that a model can act on. */
export type TreeValidation =
  { readonly ok: true; readonly root: ExperienceNode } | { readonly ok: false; readonly problems: readonly string[] };

const MAX_PROBLEMS = 20;

/**
 * Checks parsed JSON against a catalogue. The tree that it returns is a copy with the known fields
 * alone, in a fixed order, so that equal trees are equal as text.
 */
export function validateTree(raw: unknown, catalogue: NodeCatalogue): TreeValidation {
  checkCatalogue(catalogue);
  const { sources, containerRoles = REFERENCE_CONTAINER_ROLES } = catalogue;
  const roles: readonly unknown[] = [...DATA_ROLES, "text", ...containerRoles];
  const problems: string[] = [];
  const ids = new Set<unknown>();
  let count = 0;

  function refuse(problem: string): undefined {
    if (problems.length < MAX_PROBLEMS) problems.push(problem);
  }

  function words(value: unknown, path: string, most: number): string {
    if (typeof value !== "string" || value.length > most || value.trim() === "") {
      refuse(`${path} must be text of 1 to ${most} characters`);
    }
    return value as string;
  }

  function readChildren(children: unknown, path: string, depth: number): ExperienceNode[] | undefined {
    if (!Array.isArray(children) || children.length === 0) return refuse(`${path} must list one node or more`);
    const nodes: ExperienceNode[] = [];
    for (let i = 0; i < children.length && count <= EXPERIENCE_LIMITS.nodes; i++) {
      const node = read(children[i], `${path}[${i}]`, depth + 1);
      if (node) nodes.push(node);
    }
    return nodes;
  }

  function read(value: unknown, path: string, depth: number): ExperienceNode | undefined {
    if (++count > EXPERIENCE_LIMITS.nodes) return refuse(`a tree may have at most ${EXPERIENCE_LIMITS.nodes} nodes`);
    if (depth > EXPERIENCE_LIMITS.depth) return refuse(`${path} is deeper than ${EXPERIENCE_LIMITS.depth} levels`);
    if (typeof value !== "object" || value === null || Array.isArray(value)) {
      return refuse(`${path} must be a JSON object with a role, an id and a title`);
    }
    const { role, id, title, text, source, children } = value as Record<string, unknown>;
    if (!roles.includes(role)) return refuse(`${path}.role must be one of ${roles.join(", ")}`);
    if (!isToken(id)) refuse(`${path}.id must be 1 to 128 letters, digits or _ . : -`);
    else if (ids.has(id)) refuse(`${path}.id is ${show(id)}, which another node has`);
    ids.add(id);
    const titled = { id: id as string, title: words(title, `${path}.title`, EXPERIENCE_LIMITS.titleLength) };
    if (role === "text") return { role, ...titled, text: words(text, `${path}.text`, EXPERIENCE_LIMITS.textLength) };
    if (!DATA_ROLES.includes(role as DataRole)) {
      const nodes = readChildren(children, `${path}.children`, depth);
      return nodes && { role: role as ContainerRole, ...titled, children: nodes };
    }
    if (entryOf(sources, source)?.role !== role)
      return refuse(`${path}.source must name a source whose role is ${role}`);
    return { role: role as DataRole, ...titled, source: source as string };
  }

  const root = read(raw, "root", 1);
  return root && problems.length === 0 ? { ok: true, root } : { ok: false, problems };
}
