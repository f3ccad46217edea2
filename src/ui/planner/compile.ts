import { InvalidInputError } from "../../runtime/errors.ts";
import type {
  BoundNode,
  DataNode,
  Experience,
  ExperienceNode,
  Surface,
  SurfaceNode,
  TextNode,
} from "../../signals/experience.ts";
import { type PseudonymKey, Pseudonyms } from "../pseudonyms.ts";
import { identityOf, type Viewer } from "../viewer.ts";
import { type DataSources, entryOf } from "./catalogue.ts";
import { viewOf, walk } from "./experience.ts";
import { readSourceData } from "./source-data.ts";

/** Decide by `node.source`, because a model chooses the ids. Only `true` shows the node. */
export type MayView<V> = (node: DataNode | TextNode, viewer: V) => boolean | PromiseLike<boolean>;

export interface VisibilityOptions<V extends Viewer> {
  readonly viewer: V;
  /** `"everyone"` says that no node is hidden from anyone. */
  readonly mayView: MayView<V> | "everyone";
}

export interface CompileOptions<V extends Viewer> extends VisibilityOptions<V> {
  readonly sources: DataSources<V>;
  /** Keys the placeholders' aliases. */
  readonly pseudonymKey: PseudonymKey;
}

export interface Compiled {
  /** What to send to the viewer. */
  readonly surface: Surface;
  /** The ids of the nodes shown in it, for the seen log. */
  readonly nodes: string[];
}

/** The ids of the nodes that a viewer may see, found without loading data. A container needs a visible child. */
export async function visibleNodes<V extends Viewer>(
  { root }: Experience,
  { viewer, mayView }: VisibilityOptions<V>,
): Promise<string[]> {
  if (mayView !== "everyone" && typeof mayView !== "function") {
    throw new InvalidInputError('Say who may see what with mayView: (node, viewer) => boolean, or "everyone".');
  }
  const paths = await Promise.all(
    [...walk(root)].map(async ([node, ancestors]) => {
      if ("children" in node) return [];
      return mayView === "everyone" || (await mayView(node, viewer)) === true ? [...ancestors, node] : [];
    }),
  );
  return [...new Set(paths.flat().map(({ id }) => id))];
}

/**
 * Fills an experience with one viewer's data. A node that they may not see is not loaded, and becomes a
 * placeholder with no id, role or title of its own, under an alias that differs by viewer and version.
 */
export async function compileExperience<V extends Viewer>(
  experience: Experience,
  options: CompileOptions<V>,
): Promise<Compiled> {
  const { viewer, sources, pseudonymKey } = options;
  const identity = identityOf(viewer);
  const aliases = new Pseudonyms(pseudonymKey);
  const view = viewOf(experience);
  const nodes = await visibleNodes(experience, options);
  const visible = new Set(nodes);
  const loading = new Map<string, unknown>();

  async function bind({ role, id, title, source: name }: DataNode): Promise<BoundNode> {
    const source = entryOf(sources ?? {}, name);
    if (source?.role !== role || typeof source.load !== "function") {
      throw new InvalidInputError(
        `Node "${id}" needs the ${role} source "${name}" with a load(). Add it, or plan again.`,
      );
    }
    if (!loading.has(name)) loading.set(name, source.load(viewer));
    return { role, id, title, data: readSourceData(name, role, await loading.get(name)) } as BoundNode;
  }

  async function compile(node: ExperienceNode): Promise<SurfaceNode> {
    const { id, title } = node;
    if (!visible.has(id)) {
      return { role: "placeholder", id: `r-${aliases.placeholder(JSON.stringify([identity, view, id]))}` };
    }
    if ("children" in node)
      return { role: node.role, id, title, children: await Promise.all(node.children.map(compile)) };
    return node.role === "text" ? { role: node.role, id, title, text: node.text } : bind(node);
  }

  return { surface: { v: 1, view, root: await compile(experience.root) }, nodes };
}
