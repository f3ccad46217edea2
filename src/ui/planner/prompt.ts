/** What a model is told about the tree that it is to write. */

import type { JsonRequest } from "../../runtime/json-model.ts";
import type { ExperienceNode } from "../../signals/experience.ts";
import { DATA_ROLES, EXPERIENCE_LIMITS, type NodeCatalogue } from "./catalogue.ts";

export interface Rejection {
  /** The start of what the model wrote. */
  readonly answer: string;
  readonly problems: readonly string[];
}

export interface Brief extends Required<NodeCatalogue> {
  readonly goal: string;
  readonly guidance?: string;
  readonly previous?: ExperienceNode;
  readonly rejected?: Rejection;
}

const STRING = { type: "string" };
const NODE = { $ref: "#/$defs/node" };

const CONTAINERS = {
  flat: "shows all of its children at once",
  tabs: "shows one child at a time, with each child's title as its tab",
};

/** Closed, with every field required, which is the form that providers can enforce. */
function object(properties: Record<string, object>): object {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

function nodeSchema(role: string, fields: Record<string, object>): object {
  return object({ role: { type: "string", enum: [role] }, id: STRING, title: STRING, ...fields });
}

function answerSchema({ sources, containerRoles }: Brief): object {
  const dataNodes = DATA_ROLES.flatMap((role) => {
    const names = Object.keys(sources).filter((name) => sources[name]?.role === role);
    return names.length > 0 ? [nodeSchema(role, { source: { type: "string", enum: names } })] : [];
  });
  const containers = containerRoles.map((role) => nodeSchema(role, { children: { type: "array", items: NODE } }));
  const node = { anyOf: [...dataNodes, nodeSchema("text", { text: STRING }), ...containers] };
  return { ...object({ root: NODE }), $defs: { node } };
}

export function treeRequest(brief: Brief): JsonRequest {
  const { goal, guidance, sources, containerRoles, previous, rejected } = brief;
  const schema = answerSchema(brief);
  const system = [
    "Lay out a page as a tree of nodes, to serve `goal` in the user's JSON message.",
    "A metric, trend or table node shows one of `sources` with the same role. Its data is filled in later.",
    "A text node is plain text, without markup. You have not seen the data, so state no figures in it.",
    ...containerRoles.map((role) => `A ${role} node ${CONTAINERS[role]}.`),
    "Give each node a short title, and a unique id of letters, digits and hyphens.",
    `Use at most ${EXPERIENCE_LIMITS.nodes} nodes and ${EXPERIENCE_LIMITS.depth} levels.`,
    previous && "`previous` is the page as it stands. Change only what the goal needs, and keep the ids of the rest.",
    rejected && "`rejected` is your last answer and what was wrong with it. Write the whole tree again.",
    guidance,
    `Answer with JSON alone, matching this JSON Schema: ${JSON.stringify(schema)}`,
  ];
  const described = Object.entries(sources).map(([name, { role, description }]) => ({ name, role, description }));
  return {
    subject: "experience",
    system: system.filter(Boolean).join("\n"),
    prompt: JSON.stringify({ goal, sources: described, containerRoles, previous, rejected }),
    schema,
  };
}
