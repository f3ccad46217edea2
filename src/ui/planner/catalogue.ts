/** What a tree may be made of: the roles, the host's data, and the limits. */

import { InvalidInputError } from "../../runtime/errors.ts";
import { checkName, show } from "../../runtime/limits.ts";
import type { ContainerRole, DataByRole, DataRole } from "../../signals/experience.ts";

export const EXPERIENCE_LIMITS = Object.freeze({
  nodes: 128,
  /** Levels of nodes, the root included. */
  depth: 8,
  titleLength: 200,
  textLength: 4_000,
  /** Rows of a table, or points of a trend. */
  rows: 10_000,
  columns: 100,
});

export const REFERENCE_CONTAINER_ROLES: readonly ContainerRole[] = Object.freeze(["flat", "tabs"]);
export const DATA_ROLES: readonly DataRole[] = ["metric", "trend", "table"];

/** All that a model learns of a source. It never sees the data. */
export interface SourceDescription {
  readonly role: DataRole;
  readonly description: string;
}

export type DataSource<Viewer> = {
  [Role in DataRole]: {
    readonly role: Role;
    readonly description: string;
    load(viewer: Viewer): DataByRole[Role] | PromiseLike<DataByRole[Role]>;
  };
}[DataRole];

/** The host's data by name. One such object serves both planning and compiling. */
export type DataSources<Viewer = unknown> = Readonly<Record<string, DataSource<Viewer>>>;

export interface NodeCatalogue {
  readonly sources: Readonly<Record<string, SourceDescription>>;
  /** Default `REFERENCE_CONTAINER_ROLES`. */
  readonly containerRoles?: readonly ContainerRole[];
}

/** Own names only, because a model may well write "constructor". */
export function entryOf<Entry>(table: Readonly<Record<string, Entry>>, name: unknown): Entry | undefined {
  return typeof name === "string" && Object.hasOwn(table, name) ? table[name] : undefined;
}

export function checkCatalogue({ sources, containerRoles = REFERENCE_CONTAINER_ROLES }: NodeCatalogue): void {
  if (typeof sources !== "object" || sources === null || Array.isArray(sources)) {
    throw new InvalidInputError(`sources must be { name: { role, description } }, but is ${show(sources)}.`);
  }
  for (const [name, source] of Object.entries(sources)) {
    checkName("A source's name", name);
    if (!DATA_ROLES.includes(source?.role) || typeof source.description !== "string") {
      throw new InvalidInputError(`Source "${name}" needs a description, and a role out of ${DATA_ROLES.join(", ")}.`);
    }
  }
  if (!Array.isArray(containerRoles) || !containerRoles.every((role) => REFERENCE_CONTAINER_ROLES.includes(role))) {
    throw new InvalidInputError(`containerRoles may list "flat" and "tabs", but is ${show(containerRoles)}.`);
  }
}
