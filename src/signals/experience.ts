/**
 * The two trees that the planner and the renderer share. An `Experience` is what was planned: it names
 * its data and holds none. A `Surface` is that tree compiled for one viewer, and is safe to send to them.
 */

import type { View } from "./signal.ts";

interface Titled {
  /** Unique in its tree, and the name under which signals report it. */
  readonly id: string;
  /** Its heading, and its label when it is a tab. */
  readonly title: string;
}

export interface MetricData {
  readonly value: number;
  readonly unit?: string;
  /** A line of context, such as "down 8% on last week". */
  readonly note?: string;
}

export interface TrendData {
  readonly points: readonly { readonly label: string; readonly value: number }[];
  readonly unit?: string;
}

export interface TableData {
  readonly columns: readonly string[];
  readonly rows: readonly (readonly (string | number | null)[])[];
}

export interface DataByRole {
  readonly metric: MetricData;
  readonly trend: TrendData;
  readonly table: TableData;
}

export type DataRole = keyof DataByRole;
export type ContainerRole = "flat" | "tabs";

export interface DataNode extends Titled {
  readonly role: DataRole;
  /** The name of the host's data that it shows. */
  readonly source: string;
}

export interface TextNode extends Titled {
  readonly role: "text";
  readonly text: string;
  readonly source?: undefined;
}

export interface ContainerNode<Child> extends Titled {
  readonly role: ContainerRole;
  readonly children: readonly Child[];
}

export type ExperienceNode = DataNode | TextNode | ContainerNode<ExperienceNode>;

export interface Experience {
  readonly id: string;
  /** A hash of `root`, so equal trees are one version. */
  readonly versionHash: string;
  readonly root: ExperienceNode;
}

export type BoundNode<Role extends DataRole = DataRole> = {
  [R in Role]: Titled & { readonly role: R; readonly data: DataByRole[R] };
}[Role];

/** Stands for what this viewer may not see. Its `id` is an alias that says nothing about the node. */
export interface PlaceholderNode {
  readonly role: "placeholder";
  readonly id: string;
}

export type SurfaceNode = BoundNode | TextNode | PlaceholderNode | ContainerNode<SurfaceNode>;

export interface Surface {
  readonly v: 1;
  /** What a `SignalCollector` reports on. */
  readonly view: View;
  readonly root: SurfaceNode;
}
